package formula

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/stackpinn/stackpinn/dual"
)

// A Library holds names that formulas may use besides their variables and parameters.
type Library map[string]Definition

// A Definition is another formula, or a function of one number.
type Definition struct {
	// Of names its argument, which its bare name then implies. A formula need have none.
	Of string
	// Text is the formula, unless there is a Function.
	Text     string
	Function func(dual.Number) dual.Number
	// Breaks are the rising arguments at which the Function jumps.
	Breaks []float64
}

// use compiles a defined name, at an argument unless that is nil.
func (c *compiler) use(at ast.Node, name string, argument program, depth int) program {
	d := c.library[name]
	if first := slices.Index(c.within, name); first >= 0 {
		if c.err == nil {
			c.err = fmt.Errorf("the definitions go in a circle, %s; give one of them a value",
				strings.Join(append(c.within[first:], name), " uses "))
		}
		return nil
	}
	c.used, c.within = append(c.used, name), append(c.within, name)
	defer func() { c.within = c.within[:len(c.within)-1] }()
	if d.Function == nil {
		return c.inline(d, argument, depth)
	}
	if argument == nil {
		argument = c.name(at, d.Of, depth)
	}
	if len(d.Breaks) > 0 {
		piece := func(s dual.Number) dual.Number { return dual.Const(float64(sort.SearchFloat64s(d.Breaks, s.Real))) }
		c.branches = append(c.branches, apply(instruction{op: applyUnary, unary: piece}, argument))
	}
	return apply(instruction{op: applyUnary, name: "@" + name, unary: d.Function}, argument)
}

func (c *compiler) inline(d Definition, argument program, depth int) program {
	outer, arguments := c.parsed, c.arguments
	defer func() { c.parsed, c.arguments = outer, arguments }()
	if argument != nil {
		c.arguments = map[string]program{d.Of: argument}
	}
	node, err := c.parse(d.Text)
	if err != nil {
		if c.err == nil {
			c.err = c.placed(err)
		}
		return nil
	}
	return c.number(node, depth+1)
}

// placed says in which definition an error lies, if in any.
func (c *compiler) placed(err error) error {
	if len(c.within) == 0 {
		return err
	}
	return fmt.Errorf("in %s, %w", c.within[len(c.within)-1], err)
}

// Words returns the names that a formula's text may hold.
func Words(source string) []string { return word.FindAllString(source, -1) }
