package formula

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
)

// A graph holds formulas and their derivatives as terms of plain numbers. Equal terms are one, and
// constant ones are worked out.
type graph struct {
	terms []*term // operands come before what is made of them
	known map[key]*term
}

type key struct {
	op      rowOp
	a, b, c *term
	n       int    // the index of a component
	bits    uint64 // of a constant
	name    string // of a function
}

// A term is an operation on up to three others.
type term struct {
	key
	reads    dependence
	function *instruction // that opCall and the slopes apply
	slopes   map[int]*term

	row []float64 // the values of the block that is being evaluated
}

// dependence is a set of the variables that a term reads.
type dependence uint8

const (
	onTime dependence = 1 << iota
	onPosition
	onState
)

func (g *graph) intern(k key, reads dependence, function *instruction) *term {
	if t, ok := g.known[k]; ok {
		return t
	}
	t := &term{key: k, reads: reads, function: function, row: make([]float64, 1)}
	for _, operand := range t.operands() {
		t.reads |= operand.reads
	}
	if t.reads == 0 && k.op != opConstant {
		t.evaluate()
		return g.constant(t.row[0])
	}
	g.known[k], g.terms = t, append(g.terms, t)
	return t
}

func (t *term) operands() (operands []*term) {
	for _, operand := range [...]*term{t.a, t.b, t.c} {
		if operand != nil {
			operands = append(operands, operand)
		}
	}
	return operands
}

func (g *graph) constant(value float64) *term {
	t := g.intern(key{op: opConstant, bits: math.Float64bits(value)}, 0, nil)
	t.row[0] = value
	return t
}

func (t *term) is(value float64) bool { return t.op == opConstant && t.row[0] == value }

// binary leaves out what adds zero or multiplies by one.
func (g *graph) binary(op rowOp, a, b *term) *term {
	switch {
	case op == opAdd && a.is(0), (op == opMultiply || op == opChain) && a.is(1):
		return b
	case (op == opAdd || op == opSubtract) && b.is(0), (op == opMultiply || op == opDivide || op == opChain) && b.is(1):
		return a
	case op == opDivide && !a.is(1) && (a.reads|b.reads)&onState != 0:
		// Quotients and their slopes mostly share a divisor. One of x alone stays exact, as it may choose a branch.
		return g.binary(opMultiply, a, g.binary(opDivide, g.constant(1), b))
	}
	return g.intern(key{op: op, a: a, b: b}, 0, nil)
}

func (g *graph) choose(test, then, otherwise *term) *term {
	switch {
	case test.is(0) || then == otherwise:
		return otherwise
	case test.op == opConstant:
		return then
	}
	return g.intern(key{op: opChoose, a: test, b: then, c: otherwise}, 0, nil)
}

// power multiplies and takes square roots where that will do.
func (g *graph) power(a *term, exponent float64) *term {
	const mostMultiplied = 16
	switch {
	case exponent == 0:
		return g.constant(1)
	case exponent == 1:
		return a
	case exponent == 0.5:
		return g.intern(key{op: opRoot, a: a}, 0, nil)
	case math.Abs(exponent) > mostMultiplied || exponent != math.Trunc(exponent):
		return g.intern(key{op: opPower, a: a, b: g.constant(exponent)}, 0, nil)
	case exponent < 0:
		return g.binary(opDivide, g.constant(1), g.power(a, -exponent))
	}
	half := math.Floor(exponent / 2)
	return g.binary(opMultiply, g.power(a, half), g.power(a, exponent-half))
}

// apply makes a function's term. One that has no operation of its own is called on dual numbers.
func (g *graph) apply(in *instruction, a, b *term) *term {
	switch in.name {
	case "-":
		return g.binary(opMultiply, g.constant(-1), a)
	case ">":
		return g.binary(opLess, b, a)
	case ">=":
		return g.binary(opAtMost, b, a)
	case "pow":
		if b.op == opConstant {
			return g.power(a, b.row[0])
		}
	}
	if op, ok := rowFunctions[in.name]; ok {
		return g.intern(key{op: op, a: a, b: b}, 0, nil)
	}
	return g.intern(key{op: opCall, a: a, b: b, name: in.name}, 0, in)
}

// read returns the term of a program, whose first parameters are that many components.
func (g *graph) read(p program, states int, params []dual.Number) *term {
	var stack []*term
	pop := func() *term {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		return top
	}
	arithmetic := map[opcode]rowOp{add: opAdd, subtract: opSubtract, multiply: opMultiply, divide: opDivide}
	for i := 0; i < len(p); i++ {
		var t *term
		switch in := &p[i]; {
		case in.op == pushConstant:
			t = g.constant(in.value)
		case in.op == pushTime:
			t = g.intern(key{op: opTime}, onTime, nil)
		case in.op == pushPosition:
			t = g.intern(key{op: opPosition}, onPosition, nil)
		case in.op == pushVariable || in.op == pushParam && in.n < states:
			t = g.intern(key{op: opState, n: in.n}, onState, nil)
		case in.op == pushParam:
			t = g.constant(params[in.n-states].Real)
		case in.op == applyUnary:
			t = g.apply(in, pop(), nil)
		case in.op == skipUnless:
			skip := i + in.n
			end := skip + p[skip].n
			t = g.choose(pop(), g.read(p[i+1:skip], states, params), g.read(p[skip+1:end+1], states, params))
			i = end
		case in.op == applyBinary:
			b := pop()
			t = g.apply(in, pop(), b)
		default:
			b := pop()
			t = g.binary(arithmetic[in.op], pop(), b)
		}
		stack = append(stack, t)
	}
	return pop()
}

// slope returns the derivative of a term in component k, as package dual would find it.
func (g *graph) slope(t *term, k int) *term {
	if t == nil || t.reads&onState == 0 {
		return g.constant(0)
	}
	if t.slopes[k] == nil {
		if t.slopes == nil {
			t.slopes = map[int]*term{}
		}
		t.slopes[k] = g.differentiate(t, k)
	}
	return t.slopes[k]
}

func (g *graph) differentiate(t *term, k int) *term {
	a, b := t.a, t.b
	ofA, ofB := g.slope(a, k), g.slope(b, k)
	// scale is binary for a slope, of which nothing is left if it is zero.
	scale := func(op rowOp, slope, by *term) *term {
		if slope.is(0) {
			return slope
		}
		return g.binary(op, slope, by)
	}
	switch t.op {
	case opState:
		if t.n == k {
			return g.constant(1)
		}
	case opAdd, opSubtract:
		return g.binary(t.op, ofA, ofB)
	case opMultiply:
		return g.binary(opAdd, scale(opMultiply, ofA, b), scale(opMultiply, ofB, a))
	case opDivide:
		return scale(opDivide, g.binary(opSubtract, ofA, scale(opMultiply, ofB, t)), b)
	case opChoose:
		return g.choose(a, ofB, g.slope(t.c, k))
	case opMin:
		return g.choose(g.binary(opLess, b, a), ofB, ofA)
	case opMax:
		return g.choose(g.binary(opLess, a, b), ofB, ofA)
	case opAbs:
		return g.choose(g.binary(opLess, a, g.constant(0)), scale(opMultiply, ofA, g.constant(-1)), ofA)
	case opExp:
		return scale(opMultiply, ofA, t)
	case opRoot:
		return scale(opChain, ofA, g.binary(opDivide, g.constant(0.5), t))
	case opPower:
		return scale(opChain, ofA, g.binary(opMultiply, b, g.power(a, b.row[0]-1)))
	case opCall:
		partial := func(op rowOp) *term { return g.intern(key{op: op, a: a, b: b, name: t.name}, 0, t.function) }
		return g.binary(opAdd, scale(opChain, ofA, partial(opFirstSlope)), scale(opChain, ofB, partial(opSecondSlope)))
	}
	return g.constant(0)
}
