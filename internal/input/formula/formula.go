// Package formula compiles arithmetic written by users, such as "u^3/3", into
// functions of hyper-dual numbers, whose derivatives are therefore exact.
package formula

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/stackpinn/stackpinn/dual"
)

// Compile refuses a formula past these limits.
const (
	maxLength = 4096 // bytes
	maxDepth  = 200  // operations applied to one another's results
)

// Formula is a function of one variable, or of u, t and x, and of any number of
// named parameters.
type Formula struct {
	source    string
	variables map[string]opcode
	used      []string
	code      program
	height    int
	states    int       // how many of the parameters, the first ones, are the components of a system
	branches  []program // each is constant where the formula keeps to one branch; inner ones come first
}

// Compile parses source, in which the names of the variable and the parameters
// may appear. An error is one line, and names the character where it can.
func Compile(source, variable string, params ...string) (*Formula, error) {
	return Library(nil).Compile(source, variable, params...)
}

// Compile is the function of that name, with the library's names too. The variable hides one of those.
func (l Library) Compile(source, variable string, params ...string) (*Formula, error) {
	return l.compile(source, variable, map[string]opcode{variable: pushVariable}, params)
}

// CompileVarying is [Compile] for a formula in u, t and x. A parameter named t
// or x hides that variable.
func (l Library) CompileVarying(source string, params ...string) (*Formula, error) {
	variables := map[string]opcode{"u": pushVariable, "t": pushTime, "x": pushPosition}
	for _, name := range params {
		delete(variables, name)
	}
	return l.compile(source, "u", variables, params)
}

// CompileSystem is [Compile] for a formula in the components of a system, t and x.
// [Formula.Breaks] then wants a value for each component before those of the parameters.
func (l Library) CompileSystem(source string, components, params []string) (*Formula, error) {
	variables := map[string]opcode{"t": pushTime, "x": pushPosition}
	f, err := l.compile(source, components[0], variables, slices.Concat(components, params))
	if err == nil {
		f.states = len(components)
	}
	return f, err
}

func (l Library) compile(source, variable string, variables map[string]opcode, params []string) (*Formula, error) {
	c := compiler{Formula: Formula{source: source, variables: variables}, library: l, variable: variable,
		params: params}
	node, err := c.parse(source)
	if err != nil {
		return nil, err
	}
	c.code = c.number(node, 0)
	if c.err != nil {
		return nil, c.err
	}
	c.height = c.code.height()
	return &c.Formula, nil
}

// parse also makes the source the one that errors are placed in.
func (c *compiler) parse(source string) (ast.Node, error) {
	switch {
	case len(source) > maxLength:
		return nil, fmt.Errorf("the formula has %d bytes, past the limit of %d; shorten it", len(source), maxLength)
	case strings.TrimSpace(source) == "":
		return nil, fmt.Errorf("the formula is empty; write one in %s", c.variable)
	case strings.Contains(source, "//"), strings.Contains(source, "/*"):
		// The parser would drop what follows as a comment.
		return nil, errors.New("// and /* are not operators; divide with a single /")
	}
	c.parsed = forParser(source, c.params)
	tree, err := parser.Parse(c.parsed)
	if syntax, ok := errors.AsType[*file.Error](err); ok {
		return nil, fmt.Errorf("character %d: %s; write it like 0.5*%[3]s*(1 - %[3]s^2), with every * spelled out",
			character(c.parsed, syntax.From), strings.Join(strings.Fields(unmask(syntax.Message)), " "), c.variable)
	} else if err != nil {
		return nil, err
	}
	return tree.Node, nil
}

// Constant returns the value of source, if it is a formula with no variable.
func Constant(source string) (value float64, ok bool) {
	f, err := Compile(source, "")
	if err != nil {
		return 0, false
	}
	return f.Eval(dual.Number{}, nil).Real, true
}

var identifier = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)

// CheckName reports a name that a formula in variable cannot have as a parameter.
func CheckName(name, variable string) error {
	if name == variable || !identifier.MatchString(name) {
		return fmt.Errorf(
			"this cannot name a parameter; use letters, digits and _, start with a letter, and avoid %s",
			variable,
		)
	}
	return nil
}

// String returns the formula as it was written.
func (f *Formula) String() string { return f.source }

// Eval returns the formula's value, with params in the order given to Compile.
// It does not allocate and is safe for concurrent use.
func (f *Formula) Eval(v dual.Number, params []dual.Number) dual.Number {
	return f.EvalAt(v, dual.Number{}, dual.Number{}, params)
}

// EvalAt is [Formula.Eval] for a formula from [Library.CompileVarying].
func (f *Formula) EvalAt(u, t, x dual.Number, params []dual.Number) dual.Number {
	if f.height <= shallow {
		var stack [shallow]dual.Number
		return f.code.run(stack[:], u, t, x, params)
	}
	var stack [maxDepth + 1]dual.Number
	return f.code.run(stack[:], u, t, x, params)
}

// EvalSystem is [Formula.Eval] for a formula from [Library.CompileSystem]. It allocates
// only for more than a dozen components and parameters.
func (f *Formula) EvalSystem(u []dual.Number, t, x dual.Number, params []dual.Number) dual.Number {
	var values [12]dual.Number
	return f.EvalAt(dual.Number{}, t, x, append(append(values[:0], u...), params...))
}

// Varies reports whether the formula depends on the variable t or x of [Library.CompileVarying].
func (f *Formula) Varies() bool { return f.code.reads(pushTime) || f.code.reads(pushPosition) }

// Uses reports whether the name appears in the formula, or in a definition that it uses.
func (f *Formula) Uses(name string) bool { return slices.Contains(f.used, name) }
