package formula

import "github.com/stackpinn/stackpinn/dual"

// A program computes a number on a stack, in postfix order. Its skips are
// relative, so the part that computes an operand is itself a program.
type program []instruction

type instruction struct {
	op     opcode
	n      int // the index of a parameter, or the length of a skip
	value  float64
	name   string // of the function or the comparison that it applies
	unary  func(dual.Number) dual.Number
	binary func(a, b dual.Number) dual.Number
}

type opcode uint8

const (
	pushConstant opcode = iota
	pushVariable
	pushTime
	pushPosition
	pushParam
	add
	subtract
	multiply
	divide
	applyUnary
	applyBinary
	skip
	skipUnless // takes a truth value, 1 or 0, off the stack
)

// shallow is a height of stack that suffices for nearly every formula, and is quick to clear.
const shallow = 6

// run needs a stack as high as p.height.
func (p program) run(stack []dual.Number, v, t, x dual.Number, params []dual.Number) dual.Number {
	top := -1
	for i := 0; i < len(p); i++ {
		switch in := &p[i]; in.op {
		case pushConstant:
			top++
			stack[top] = dual.Const(in.value)
		case pushVariable:
			top++
			stack[top] = v
		case pushTime:
			top++
			stack[top] = t
		case pushPosition:
			top++
			stack[top] = x
		case pushParam:
			top++
			stack[top] = params[in.n]
		case add:
			top--
			stack[top] = dual.Add(stack[top], stack[top+1])
		case subtract:
			top--
			stack[top] = dual.Sub(stack[top], stack[top+1])
		case multiply:
			top--
			stack[top] = dual.Mul(stack[top], stack[top+1])
		case divide:
			top--
			stack[top] = dual.Div(stack[top], stack[top+1])
		case applyUnary:
			stack[top] = in.unary(stack[top])
		case applyBinary:
			top--
			stack[top] = in.binary(stack[top], stack[top+1])
		case skip:
			i += in.n
		case skipUnless:
			if stack[top].Real == 0 {
				i += in.n
			}
			top--
		}
	}
	return stack[0]
}

// height returns the most numbers that p has on the stack at once.
func (p program) height() (most int) {
	height := 0
	for _, in := range p {
		switch {
		case in.op <= pushParam:
			height++
		case in.op != applyUnary: // After a skip, the other branch takes the first one's place.
			height--
		}
		most = max(most, height)
	}
	return most
}

// reads reports whether p has an instruction of that kind.
func (p program) reads(op opcode) bool {
	for _, in := range p {
		if in.op == op {
			return true
		}
	}
	return false
}
