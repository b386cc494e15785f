package formula

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// block is how many places are evaluated at once. A dozen terms of that length stay in the nearest cache.
const block = 256

// Rows returns a function that evaluates formulas from [Library.CompileSystem], or one from [Library.CompileVarying],
// at the positions x. It takes a row of values for each component, and fills a row of out for each formula.
// Unless jacobian is nil, its row i·m + k gets the derivative of formula i in component k, of m.
//
// Each operation runs over many places, and what depends on x alone is worked out here, once. The
// function does not allocate, and is not safe for concurrent use.
func Rows(all []*Formula, x []float64, params []dual.Number) func(out, jacobian, u [][]float64, t float64) {
	g := &graph{known: map[key]*term{}}
	var values, slopes []*term
	for _, f := range all {
		value := g.read(f.code, f.states, params)
		values = append(values, value)
		for k := range max(f.states, 1) {
			slopes = append(slopes, g.slope(value, k))
		}
	}
	for _, t := range g.terms {
		t.row = slices.Repeat(t.row, min(block, len(x)))
	}
	plain, whole := g.schedule(values, x), g.schedule(slices.Concat(values, slopes), x)
	return func(out, jacobian, u [][]float64, t float64) {
		if jacobian == nil {
			plain.run(out, nil, u, t)
		} else {
			whole.run(out, jacobian, u, t)
		}
	}
}

// A schedule holds the terms that some results need, by when they are evaluated.
type schedule struct {
	places    int
	results   []*term
	inputs    []*term     // the components
	stored    []*term     // those of x alone that the others read
	storage   [][]float64 // their values at all places
	eachCall  []*term     // those of t alone
	eachBlock []*term
}

func (g *graph) schedule(results []*term, x []float64) *schedule {
	s := &schedule{places: len(x), results: results}
	needed, kept := map[*term]bool{}, map[*term]bool{}
	for _, t := range results {
		needed[t], kept[t] = true, true
	}
	for _, t := range slices.Backward(g.terms) {
		for _, operand := range t.operands() {
			needed[operand] = needed[operand] || needed[t]
			kept[operand] = kept[operand] || needed[t] && t.reads != onPosition
		}
	}
	var fixed []*term
	for _, t := range g.terms {
		switch {
		case !needed[t] || t.reads == 0:
		case t.op == opState:
			s.inputs = append(s.inputs, t)
		case t.reads == onTime:
			s.eachCall = append(s.eachCall, t)
		case t.reads != onPosition:
			s.eachBlock = append(s.eachBlock, t)
		default:
			fixed = append(fixed, t)
			if kept[t] {
				s.stored = append(s.stored, t)
			}
		}
	}
	s.store(fixed, x)
	return s
}

// store evaluates the terms of x alone.
func (s *schedule) store(fixed []*term, x []float64) {
	s.storage = make([][]float64, len(s.stored))
	for places := range slices.Chunk(x, block) {
		for _, t := range fixed {
			t.row = t.row[:len(places)]
			copy(t.row, places)
			t.evaluate()
		}
		for i, t := range s.stored {
			s.storage[i] = append(s.storage[i], t.row...)
		}
	}
}

func (s *schedule) run(out, jacobian, u [][]float64, time float64) {
	for _, t := range s.eachCall {
		t.row = t.row[:1]
		t.row[0] = time
		t.evaluate()
		t.row = t.row[:min(block, s.places)]
		for j := range t.row {
			t.row[j] = t.row[0]
		}
	}
	for from := 0; from < s.places; from += block {
		to := min(from+block, s.places)
		for _, t := range s.inputs {
			t.row = u[t.n][from:to]
		}
		for i, t := range s.stored {
			t.row = s.storage[i][from:to]
		}
		for _, t := range s.eachBlock {
			t.row = t.row[:to-from]
			t.evaluate()
		}
		for i, row := range out {
			copy(row[from:to], s.results[i].row)
		}
		for i, row := range jacobian {
			copy(row[from:to], s.results[len(out)+i].row)
		}
	}
}

type rowOp uint8

const (
	opConstant rowOp = iota
	opTime
	opPosition
	opState
	opAdd
	opSubtract
	opMultiply
	opDivide
	opChain // a·b, but zero where a is, even if b is not finite
	opLess
	opAtMost
	opChoose
	opMin
	opMax
	opAbs
	opRoot
	opExp
	opPower // to a constant
	opCall
	opFirstSlope // of a call, in its first argument
	opSecondSlope
)

// rowFunctions are the functions that have an operation of their own.
var rowFunctions = map[string]rowOp{
	"<": opLess, "<=": opAtMost, "min": opMin, "max": opMax, "abs": opAbs, "sqrt": opRoot, "exp": opExp,
}

// evaluate fills the term's row from those of its operands. That of a variable is left as it is.
func (t *term) evaluate() {
	if t.a == nil {
		return
	}
	row := t.row
	a := t.a.row[:len(row)]
	b := a
	if t.b != nil {
		b = t.b.row[:len(row)]
	}
	switch t.op {
	case opAdd:
		floats.AddTo(row, a, b)
	case opSubtract:
		floats.SubTo(row, a, b)
	case opMultiply:
		kernel.Multiply(row, a, b)
	case opDivide:
		floats.DivTo(row, a, b)
	case opChain:
		for j := range row {
			row[j] = pick(a[j] == 0, 0, a[j]*b[j])
		}
	case opLess:
		for j := range row {
			row[j] = pick(a[j] < b[j], 1, 0)
		}
	case opAtMost:
		for j := range row {
			row[j] = pick(a[j] <= b[j], 1, 0)
		}
	case opChoose:
		for j, otherwise := range t.c.row[:len(row)] {
			row[j] = pick(a[j] != 0, b[j], otherwise)
		}
	case opMin:
		for j := range row {
			row[j] = min(a[j], b[j])
		}
	case opMax:
		for j := range row {
			row[j] = max(a[j], b[j])
		}
	case opAbs:
		for j := range row {
			row[j] = math.Abs(a[j])
		}
	case opRoot:
		for j := range row {
			row[j] = math.Sqrt(a[j])
		}
	case opExp:
		for j := range row {
			row[j] = math.Exp(a[j])
		}
	case opPower:
		for j := range row {
			row[j] = power(a[j], b[j])
		}
	default:
		t.call(row, a, b)
	}
}

func pick(test bool, then, otherwise float64) float64 {
	if test {
		return then
	}
	return otherwise
}

// power is [math.Pow], at a third of its cost for all but the last digits.
func power(a, exponent float64) float64 {
	if a > 0 {
		return math.Exp(exponent * math.Log(a))
	}
	return math.Pow(a, exponent)
}

// call evaluates a function, or one of its slopes, on dual numbers.
func (t *term) call(row, a, b []float64) {
	for j := range row {
		first, second := dual.Const(a[j]), dual.Const(b[j])
		first.E1, second.E1 = pick(t.op == opFirstSlope, 1, 0), pick(t.op == opSecondSlope, 1, 0)
		var result dual.Number
		if t.b == nil {
			result = t.function.unary(first)
		} else {
			result = t.function.binary(first, second)
		}
		row[j] = pick(t.op == opCall, result.Real, result.E1)
	}
}
