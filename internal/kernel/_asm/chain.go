package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// planes returns the addresses of the four channels of a block of jets.
func planes(base, n, threeN reg.Register) [4]Mem {
	twice := GP64()
	LEAQ(Mem{Base: n, Index: n, Scale: 1}, twice)
	return [4]Mem{
		{Base: base},
		{Base: base, Index: n, Scale: 8},
		{Base: base, Index: twice, Scale: 8},
		{Base: base, Index: threeN, Scale: 8},
	}
}

// chainSetUp loads three times the plane size n, and a vector of ones.
func (s isa) chainSetUp(n reg.Register) (threeN, one reg.Register) {
	threeN, one = GP64(), s.vector(15)
	LEAQ(Mem{Base: n, Index: n, Scale: 2}, threeN)
	VMOVQ(clone(U64(math.Float64bits(1))), reg.X14)
	VBROADCASTSD(reg.X14, one)
	return threeN, one
}

// slope loads h and sets slope = 1-h² and twice = 2h.
func slope(value Mem, one, slope, twice reg.Register) {
	VMOVUPD(value, slope)
	VADDPD(slope, slope, twice)
	VFNMADD213PD(one, slope, slope)
}

func (s isa) chain() {
	s.begin("chain", "func(jets *float64, n, channels int)")
	jets, channels := argument("jets"), argument("channels")
	n := argument("n")
	threeN, one := s.chainSetUp(n)
	z := planes(jets, n, threeN)
	ds, twice := s.vector(0), s.vector(1)
	for count := 2; count <= 4; count++ {
		when(channels, count, func() {
			consume(clone(n), s.lanes, func() {
				slope(z[0], one, ds, twice)
				for c := 1; c < count; c++ {
					VMOVUPD(z[c], s.vector(1+c))
				}
				if count == 4 {
					VMULPD(s.vector(2), twice, twice)
					VFNMADD231PD(s.vector(2), twice, s.vector(4))
				}
				for c := 1; c < count; c++ {
					VMULPD(ds, s.vector(1+c), s.vector(1+c))
					VMOVUPD(s.vector(1+c), z[c])
				}
				advance(s.bytes(), jets)
			})
		})
	}
	end()
}

func (s isa) chainBack() {
	s.begin("chainBack", "func(adjoints, jets *float64, n, channels int)")
	adjoints, jets, channels := argument("adjoints"), argument("jets"), argument("channels")
	n := argument("n")
	threeN, one := s.chainSetUp(n)
	g, h := planes(adjoints, n, threeN), planes(jets, n, threeN)
	ds, twice, mixed, hx, curvature := s.vector(4), s.vector(5), s.vector(6), s.vector(7), s.vector(8)
	for count := 1; count <= 4; count++ {
		when(channels, count, func() {
			consume(clone(n), s.lanes, func() {
				slope(h[0], one, ds, twice)
				for c := range count {
					VMOVUPD(g[c], s.vector(c))
				}
				if count > 1 {
					VMOVUPD(h[1], hx)
					VMULPD(hx, s.vector(1), mixed)
				}
				for c := 2; c < count; c++ {
					VFMADD231PD(h[c], s.vector(c), mixed)
				}
				if count == 4 {
					VADDPD(hx, hx, curvature)
					VMULPD(s.vector(3), curvature, curvature)
				}
				for c := range count {
					VMULPD(ds, s.vector(c), s.vector(c))
				}
				if count > 1 {
					VFNMADD231PD(twice, mixed, s.vector(0))
				}
				if count == 4 {
					VFNMADD231PD(hx, curvature, s.vector(0))
					VFNMADD231PD(twice, curvature, s.vector(1))
				}
				for c := range count {
					VMOVUPD(s.vector(c), g[c])
				}
				advance(s.bytes(), adjoints, jets)
			})
		})
	}
	end()
}

func (s isa) foldBack() {
	s.begin("foldBack", "func(adjoints, jets, weights *float64, rows, width, stride, channels int)")
	adjoints, jets, weights, channels := argument("adjoints"), argument("jets"), argument("weights"), argument("channels")
	rows, width, gap := argument("rows"), argument("width"), argument("stride")
	n, second := clone(gap), clone(rows)
	IMULQ(rows, n)
	SUBQ(width, gap)
	SHLQ(U8(3), gap)
	threeN, one := s.chainSetUp(n)
	g, h := planes(adjoints, n, threeN), planes(jets, n, threeN)
	ds, twice, mixed, hx, curvature, a, b := s.vector(4), s.vector(5), s.vector(6), s.vector(7), s.vector(8), s.vector(9), s.vector(10)
	for count := 3; count <= 4; count++ {
		v := s.vector(count - 2)
		column := func() {
			slope(h[0], one, ds, twice)
			for c := range count - 1 {
				VMOVUPD(g[c], s.vector(c))
			}
			VMULPD(h[count-2], a, mixed)
			VFMADD231PD(h[count-1], b, mixed)
			VMOVUPD(mixed, h[count-2])
			VMULPD(v, mixed, mixed)
			if count == 4 {
				VMOVUPD(h[1], hx)
				VFMADD231PD(hx, s.vector(1), mixed)
				VMULPD(hx, b, curvature)
				VADDPD(curvature, curvature, curvature)
				VMULPD(v, curvature, curvature)
			}
			for c := range count - 1 {
				VMULPD(ds, s.vector(c), s.vector(c))
			}
			VFNMADD231PD(twice, mixed, s.vector(0))
			if count == 4 {
				VFNMADD231PD(hx, curvature, s.vector(0))
				VFNMADD231PD(twice, curvature, s.vector(1))
			}
			for c := range count - 1 {
				VMOVUPD(s.vector(c), g[c])
			}
			advance(s.bytes(), adjoints, jets)
		}
		when(channels, count, func() {
			consume(rows, 1, func() {
				VBROADCASTSD(at(weights, 0), a)
				VBROADCASTSD(Mem{Base: weights, Index: second, Scale: 8}, b)
				consume(clone(width), s.lanes, column)
				ADDQ(gap, adjoints)
				ADDQ(gap, jets)
				advance(8, weights)
			})
		})
	}
	end()
}
