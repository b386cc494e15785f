package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The fields of kernel.tanhConstants, in order.
const (
	constLimit = iota
	constSlope
	constRounder
	constHalfLn2
	constOne
	constTwo
	constSign
	constPoly
)

// tanh follows kernel.tanhPortable. One vector is a long chain of dependent
// operations, so several advance in step.
func (s isa) tanh() {
	x, n, constants := argument("x"), argument("n"), argument("constants")
	group := func(s isa, count int) tanhGroup { return tanhGroup{isa: s, x: x, constants: constants, count: count} }
	group(s, s.chains).overlapped(n)
	if s.format == single {
		group(s, 4).whole(n)
	}
	s = s.narrowed()
	group(s, padding/s.lanes).whole(n)
}

// tanhGroup emits loops that take count vectors at a time.
type tanhGroup struct {
	isa
	x, constants reg.Register
	count        int

	// spills, if set, holds the powers of two, so that a vector needs two
	// registers instead of three.
	spills *Mem
}

// each calls emit with the place and the registers of each vector.
func (g tanhGroup) each(emit func(i int, value Mem, q, power, p reg.Register)) {
	for i := range g.count {
		if value := at(g.x, i*g.bytes); g.spills == nil {
			emit(i, value, g.vector(3*i), g.vector(3*i+1), g.vector(3*i+2))
		} else {
			emit(i, value, g.vector(2*i), g.spare(2), g.vector(2*i+1))
		}
	}
}

func (g tanhGroup) spare(i int) reg.Register {
	if g.spills == nil {
		return g.vector(3*g.count + i)
	}
	return g.vector(2*g.count + i)
}

// constant loads a constant into spare register i.
func (g tanhGroup) constant(field, i int) reg.Register {
	g.BROADCAST(at(g.constants, field*g.size), g.spare(i))
	return g.spare(i)
}

// polynomial reduces the arguments to q and power, and leaves the polynomial of
// q in p. It calls between once for each vector, among the steps of Horner's rule.
func (g tanhGroup) polynomial(between func(i int)) {
	sign, limit := g.constant(constSign, 0), g.constant(constLimit, 1)
	g.each(func(_ int, value Mem, q, _, _ reg.Register) {
		g.ANDN(value, sign, q)
		g.MIN(q, limit, q) // in this order of operands, NaN wins
	})
	slope, rounder := g.constant(constSlope, 0), g.constant(constRounder, 1)
	g.each(func(i int, _ Mem, q, power, p reg.Register) {
		g.MOVA(rounder, power)
		g.FMADD231(slope, q, power)
		g.SUB(rounder, power, p)
		g.SHIFT(U8(g.mantissa), power, power)
		if g.spills != nil {
			g.MOVU(power, g.spills.Offset(i*g.bytes))
		}
	})
	halfLn2, highest := g.constant(constHalfLn2, 0), g.constant(constPoly, 1)
	g.each(func(_ int, _ Mem, q, _, p reg.Register) {
		g.FMADD231(halfLn2, p, q)
		g.MOVA(highest, p)
	})
	for term := 1; term < g.polyTerms; term++ {
		coefficient := g.constant(constPoly+term, 0)
		g.each(func(_ int, _ Mem, q, _, p reg.Register) { g.FMADD213(coefficient, q, p) })
		each := (g.count + g.polyTerms - 2) / (g.polyTerms - 1)
		for i := (term - 1) * each; i < min(term*each, g.count); i++ {
			between(i)
		}
	}
}

// whole finishes each group before it starts the next.
func (g tanhGroup) whole(n reg.Register) {
	consume(n, g.count*g.lanes, func() {
		g.polynomial(func(int) {})
		one, two := g.constant(constOne, 0), g.constant(constTwo, 1)
		g.each(func(_ int, _ Mem, q, power, p reg.Register) {
			g.MUL(q, p, p)
			g.SUB(power, one, q)
			g.FNMADD231(power, p, q)
			g.SUB(q, two, p)
			g.DIV(p, q, q)
		})
		g.storeSigned()
	})
}

// storeSigned stores each q with its argument's sign, and moves on.
func (g tanhGroup) storeSigned() {
	sign := g.constant(constSign, 0)
	g.each(func(_ int, value Mem, q, _, p reg.Register) {
		g.AND(value, sign, p)
		g.OR(p, q, q)
		g.MOVU(q, value)
	})
	advance(g.count*g.bytes, g.x)
}

// overlapped hides the slow division. A group stores only its numerators e, and
// they become e/(2-|e|) during the next group's polynomial.
func (g tanhGroup) overlapped(n reg.Register) {
	if g.format == double { // which comes first; the formats share the frame
		AllocLocal(g.count * g.bytes)
	}
	spills := NewStackAddr(0)
	g.spills = &spills
	numerators := func(between func(int)) {
		g.polynomial(between)
		one := g.constant(constOne, 0)
		g.each(func(i int, _ Mem, q, _, p reg.Register) {
			power := spills.Offset(i * g.bytes)
			g.MUL(q, p, p)
			g.SUB(power, one, q)
			g.FNMADD231(power, p, q)
		})
		g.storeSigned()
	}
	divideEarlier := func(i int) {
		value, e, denominator := at(g.x, (i-g.count)*g.bytes), g.constant(constSign, 2), g.constant(constTwo, 3)
		g.ANDN(value, e, e)
		g.SUB(e, denominator, denominator)
		g.MOVU(value, e)
		g.DIV(denominator, e, e)
		g.MOVU(e, value)
	}
	done := newLabel("done")
	CMPQ(n, U32(g.count*g.lanes))
	JL(LabelRef(done))
	numerators(func(int) {})
	SUBQ(U32(g.count*g.lanes), n)
	consume(n, g.count*g.lanes, func() { numerators(divideEarlier) })
	for i := range g.count {
		divideEarlier(i)
	}
	Label(done)
}
