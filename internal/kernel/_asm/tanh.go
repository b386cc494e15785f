package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Offsets of the fields of kernel.tanhConstants.
const (
	constLimit = 8 * iota
	constSlope
	constRounder
	constHalfLn2
	constOne
	constTwo
	constSign
	constPoly

	polyTerms = 11
)

// tanh follows kernel.tanhPortable. One vector is a long chain of dependent
// operations, so several advance in step.
func (s isa) tanh() {
	s.begin("tanh", "func(x *float64, n int, constants *float64)")
	x, n, constants := argument("x"), argument("n"), argument("constants")
	group := func(count int) tanhGroup { return tanhGroup{isa: s, x: x, constants: constants, count: count} }
	group(s.chains).overlapped(n)
	group(8 / s.lanes).whole(n)
	end()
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
		if value := at(g.x, i*g.bytes()); g.spills == nil {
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
func (g tanhGroup) constant(offset, i int) reg.Register {
	VBROADCASTSD(at(g.constants, offset), g.spare(i))
	return g.spare(i)
}

// polynomial reduces the arguments to q and power, and leaves the polynomial of
// q in p. It calls between after each step of Horner's rule.
func (g tanhGroup) polynomial(between func(step int)) {
	sign, limit := g.constant(constSign, 0), g.constant(constLimit, 1)
	g.each(func(_ int, value Mem, q, _, _ reg.Register) {
		VANDNPD(value, sign, q)
		VMINPD(q, limit, q) // in this order of operands, NaN wins
	})
	slope, rounder := g.constant(constSlope, 0), g.constant(constRounder, 1)
	g.each(func(i int, _ Mem, q, power, p reg.Register) {
		VMOVAPD(rounder, power)
		VFMADD231PD(slope, q, power)
		VSUBPD(rounder, power, p)
		VPSLLQ(U8(52), power, power)
		if g.spills != nil {
			VMOVUPD(power, g.spills.Offset(i*g.bytes()))
		}
	})
	halfLn2, highest := g.constant(constHalfLn2, 0), g.constant(constPoly, 1)
	g.each(func(_ int, _ Mem, q, _, p reg.Register) {
		VFMADD231PD(halfLn2, p, q)
		VMOVAPD(highest, p)
	})
	for term := 1; term < polyTerms; term++ {
		coefficient := g.constant(constPoly+8*term, 0)
		g.each(func(_ int, _ Mem, q, _, p reg.Register) { VFMADD213PD(coefficient, q, p) })
		between(term - 1)
	}
}

// whole finishes each group before it starts the next.
func (g tanhGroup) whole(n reg.Register) {
	consume(n, g.count*g.lanes, func() {
		g.polynomial(func(int) {})
		one, two := g.constant(constOne, 0), g.constant(constTwo, 1)
		g.each(func(_ int, _ Mem, q, power, p reg.Register) {
			VMULPD(q, p, p)
			VSUBPD(power, one, q)
			VFNMADD231PD(power, p, q)
			VSUBPD(q, two, p)
			VDIVPD(p, q, q)
		})
		g.storeSigned()
	})
}

// storeSigned stores each q with its argument's sign, and moves on.
func (g tanhGroup) storeSigned() {
	sign := g.constant(constSign, 0)
	g.each(func(_ int, value Mem, q, _, p reg.Register) {
		VANDPD(value, sign, p)
		VORPD(p, q, q)
		VMOVUPD(q, value)
	})
	advance(g.count*g.bytes(), g.x)
}

// overlapped hides the slow division. A group stores only its numerators e, and
// they become e/(2-|e|) during the next group's polynomial.
func (g tanhGroup) overlapped(n reg.Register) {
	spills := AllocLocal(g.count * g.bytes())
	g.spills = &spills
	numerators := func(between func(int)) {
		g.polynomial(between)
		one := g.constant(constOne, 0)
		g.each(func(i int, _ Mem, q, _, p reg.Register) {
			power := spills.Offset(i * g.bytes())
			VMULPD(q, p, p)
			VSUBPD(power, one, q)
			VFNMADD231PD(power, p, q)
		})
		g.storeSigned()
	}
	divideEarlier := func(i int) {
		if i >= g.count {
			return
		}
		value, e, denominator := at(g.x, (i-g.count)*g.bytes()), g.constant(constSign, 2), g.constant(constTwo, 3)
		VANDNPD(value, e, e)
		VSUBPD(e, denominator, denominator)
		VMOVUPD(value, e)
		VDIVPD(denominator, e, e)
		VMOVUPD(e, value)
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
