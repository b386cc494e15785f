package formula

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/stackpinn/stackpinn/dual"
)

// compiler turns a syntax tree into the code of a formula. It keeps its first
// error, after which the code is incomplete and must not be run.
type compiler struct {
	Formula
	parsed   string
	variable string
	params   []string
	nodes    int
	err      error

	library   Library
	within    []string           // the definitions that are being compiled, the innermost last
	arguments map[string]program // of that one
}

func (c *compiler) fail(at ast.Node, format string, args ...any) {
	if c.err == nil {
		place := character(c.parsed, at.Location().From)
		c.err = c.placed(fmt.Errorf("character %d: %s", place, fmt.Sprintf(format, args...)))
	}
}

// enter counts a node against the limits and reports whether to go on. The
// parser repeats b in a < b < c, so nesting can outgrow the source's length.
func (c *compiler) enter(node ast.Node, depth int) bool {
	c.nodes++
	if depth > maxDepth || c.nodes > maxLength {
		c.fail(node, "the formula is past the limit of %d operations deep or %d in all; simplify it", maxDepth, maxLength)
	}
	return c.err == nil
}

// number compiles a node whose value is a number.
func (c *compiler) number(node ast.Node, depth int) program {
	if !c.enter(node, depth) {
		return nil
	}
	switch node := node.(type) {
	case *ast.IntegerNode:
		return constant(float64(node.Value))
	case *ast.FloatNode:
		return constant(node.Value)
	case *ast.IdentifierNode:
		return c.name(node, unmask(node.Value), depth)
	case *ast.UnaryNode:
		switch node.Operator {
		case "+":
			return c.number(node.Node, depth+1)
		case "-":
			return apply(instruction{op: applyUnary, name: "-", unary: dual.Neg}, c.number(node.Node, depth+1))
		}
	case *ast.BinaryNode:
		if operator, ok := operators[node.Operator]; ok {
			return apply(operator, c.number(node.Left, depth+1), c.number(node.Right, depth+1))
		}
	case *ast.BuiltinNode:
		return c.call(node, node.Name, node.Arguments, depth)
	case *ast.CallNode:
		if callee, ok := node.Callee.(*ast.IdentifierNode); ok {
			return c.call(node, unmask(callee.Value), node.Arguments, depth)
		}
	case *ast.ConditionalNode:
		return choose(c.test(node.Cond, depth+1), c.number(node.Exp1, depth+1), c.number(node.Exp2, depth+1))
	}
	c.fail(node, "this is not arithmetic; use numbers, + - * / ^, functions, and choices like %s < 0 ? 1 : 2", c.variable)
	return nil
}

func (c *compiler) name(node ast.Node, name string, depth int) program {
	if argument, ok := c.arguments[name]; ok {
		c.nodes += len(argument)
		return argument
	}
	if op, ok := c.variables[name]; ok {
		c.used = append(c.used, name)
		return program{{op: op}}
	}
	if i := slices.Index(c.params, name); i >= 0 {
		c.used = append(c.used, name)
		return program{{op: pushParam, n: i}}
	}
	if _, ok := c.library[name]; ok {
		return c.use(node, name, nil, depth)
	}
	if value, ok := constants[name]; ok {
		return constant(value)
	}
	variables := slices.SortedFunc(
		maps.Keys(c.variables),
		func(a, b string) int { return cmp.Compare(c.variables[a], c.variables[b]) },
	)
	known := slices.Concat(variables, c.params, slices.Sorted(maps.Keys(c.library)), []string{"pi", "e"})
	c.fail(node, "unknown name %q; the names here are %s", name, strings.Join(known, ", "))
	return nil
}

func (c *compiler) call(node ast.Node, name string, args []ast.Node, depth int) program {
	lower := strings.ToLower(name)
	unary, binary := unaryFunctions[lower], binaryFunctions[lower]
	_, isVariable := c.variables[name]
	definition, isDefined := c.library[name]
	switch {
	case definition.Of != "" && len(args) == 1:
		argument := c.number(args[0], depth+1)
		if c.err != nil {
			return nil
		}
		return c.use(node, name, argument, depth)
	case unary != nil && len(args) == 1:
		a := c.number(args[0], depth+1)
		code := apply(instruction{op: applyUnary, name: lower, unary: unary}, a)
		switch lower {
		case "floor":
			c.branches = append(c.branches, code)
		case "abs", "sign":
			c.compare("<", a, constant(0))
		}
		return code
	case binary != nil && len(args) == 2:
		a, b := c.number(args[0], depth+1), c.number(args[1], depth+1)
		if lower == "min" || lower == "max" {
			c.compare("<", a, b)
		}
		return apply(instruction{op: applyBinary, name: lower, binary: binary}, a, b)
	case unary != nil || definition.Of != "":
		c.fail(node, "%s takes one argument, not %d", name, len(args))
	case binary != nil:
		c.fail(node, "%s takes two arguments, not %d", name, len(args))
	case isVariable || isDefined || slices.Contains(c.params, name):
		c.fail(node, "%s is not a function; to multiply, write %[1]s*(...)", name)
	default:
		known := append(slices.Sorted(maps.Keys(unaryFunctions)), slices.Sorted(maps.Keys(binaryFunctions))...)
		c.fail(node, "unknown function %q; the functions are %s", name, strings.Join(known, ", "))
	}
	return nil
}

// test compiles a node whose value is true or false, as 1 or 0.
func (c *compiler) test(node ast.Node, depth int) program {
	if !c.enter(node, depth) {
		return nil
	}
	if node, ok := node.(*ast.BinaryNode); ok {
		switch node.Operator {
		case "and", "&&":
			return choose(c.test(node.Left, depth+1), c.test(node.Right, depth+1), constant(0))
		case "or", "||":
			return choose(c.test(node.Left, depth+1), constant(1), c.test(node.Right, depth+1))
		}
		if comparisons[node.Operator] != nil {
			return c.compare(node.Operator, c.number(node.Left, depth+1), c.number(node.Right, depth+1))
		}
	}
	c.fail(node, "a choice starts with a comparison by <, <=, > or >=, as in %s < 0 ? 1 : 2", c.variable)
	return nil
}

// compare compiles a comparison, and records it as a branch.
func (c *compiler) compare(operator string, a, b program) program {
	holds := comparisons[operator]
	code := apply(instruction{op: applyBinary, name: operator, binary: func(a, b dual.Number) dual.Number {
		if holds(a.Real, b.Real) {
			return dual.Const(1)
		}
		return dual.Const(0)
	}}, a, b)
	c.branches = append(c.branches, code)
	return code
}

func constant(value float64) program { return program{{op: pushConstant, value: value}} }

func apply(operator instruction, operands ...program) program {
	return append(slices.Concat(operands...), operator)
}

func choose(test, then, otherwise program) program {
	return slices.Concat(
		test,
		program{{op: skipUnless, n: len(then) + 1}},
		then,
		program{{op: skip, n: len(otherwise)}},
		otherwise,
	)
}
