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
	for _, count := range []int{s.chains, 1} {
		consume(n, count*s.lanes, func() {
			s.tanhVectors(x, constants, count)
			advance(count*s.bytes(), x)
		})
	}
	end()
}

func (s isa) tanhVectors(x, constants reg.Register, count int) {
	c, d := s.vector(3*count), s.vector(3*count+1)
	load := func(offset int, dst reg.Register) { VBROADCASTSD(at(constants, offset), dst) }
	each := func(emit func(value Mem, q, power, p reg.Register)) {
		for i := range count {
			emit(at(x, i*s.bytes()), s.vector(3*i), s.vector(3*i+1), s.vector(3*i+2))
		}
	}
	load(constSign, c)
	load(constLimit, d)
	each(func(value Mem, q, _, _ reg.Register) {
		VANDNPD(value, c, q)
		VMINPD(q, d, q) // in this order of operands, NaN wins
	})
	load(constSlope, c)
	load(constRounder, d)
	each(func(_ Mem, q, power, p reg.Register) {
		VMOVAPD(d, power)
		VFMADD231PD(c, q, power)
		VSUBPD(d, power, p)
		VPSLLQ(U8(52), power, power)
	})
	load(constHalfLn2, c)
	load(constPoly, d)
	each(func(_ Mem, q, _, p reg.Register) {
		VFMADD231PD(c, p, q)
		VMOVAPD(d, p)
	})
	for term := 1; term < polyTerms; term++ {
		load(constPoly+8*term, c)
		each(func(_ Mem, q, _, p reg.Register) { VFMADD213PD(c, q, p) })
	}
	load(constOne, c)
	load(constTwo, d)
	each(func(_ Mem, q, power, p reg.Register) {
		VMULPD(q, p, p)
		VSUBPD(power, c, q)
		VFNMADD231PD(power, p, q)
		VSUBPD(q, d, p)
		VDIVPD(p, q, q)
	})
	load(constSign, c)
	each(func(value Mem, q, _, p reg.Register) {
		VANDPD(value, c, p)
		VORPD(p, q, q)
		VMOVUPD(q, value)
	})
}
