package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// planes returns the addresses of the four channels of a block of jets.
func (s isa) planes(base, n, threeN reg.Register) [4]Mem {
	twice := GP64()
	LEAQ(Mem{Base: n, Index: n, Scale: 1}, twice)
	return [4]Mem{
		{Base: base},
		{Base: base, Index: n, Scale: uint8(s.size)},
		{Base: base, Index: twice, Scale: uint8(s.size)},
		{Base: base, Index: threeN, Scale: uint8(s.size)},
	}
}

// The registers of the chain rules, after the first four, which hold channels.
const (
	regSlope = 4 + iota
	regTwice
	regMixed
	regHX
	regCurvature
	regA
	regB
	regOne
)

// chainSetUp loads three times the plane size n, and a vector of ones.
func (s isa) chainSetUp(n reg.Register) (threeN reg.Register) {
	threeN = GP64()
	LEAQ(Mem{Base: n, Index: n, Scale: 2}, threeN)
	VMOVQ(clone(U64(s.one)), reg.X14)
	s.BROADCAST(reg.X14, s.vector(regOne))
	return threeN
}

// slope loads h and returns 1-h² and 2h.
func (s isa) slope(value Mem) (slope, twice reg.Register) {
	slope, twice = s.vector(regSlope), s.vector(regTwice)
	s.MOVU(value, slope)
	s.ADD(slope, slope, twice)
	s.FNMADD213(s.vector(regOne), slope, slope)
	return slope, twice
}

func (s isa) chain() {
	jets, channels := argument("jets"), argument("channels")
	n := argument("n")
	threeN := s.chainSetUp(n)
	z := s.planes(jets, n, threeN)
	for count := 2; count <= 4; count++ {
		when(channels, count, func() {
			s.sweep(clone(n), func(s isa) {
				ds, twice := s.slope(z[0])
				for c := 1; c < count; c++ {
					s.MOVU(z[c], s.vector(c))
				}
				if count == 4 {
					s.MUL(s.vector(1), twice, twice)
					s.FNMADD231(s.vector(1), twice, s.vector(3))
				}
				for c := 1; c < count; c++ {
					s.MUL(ds, s.vector(c), s.vector(c))
					s.MOVU(s.vector(c), z[c])
				}
				advance(s.bytes, jets)
			})
		})
	}
}

func (s isa) chainBack() {
	adjoints, jets, channels := argument("adjoints"), argument("jets"), argument("channels")
	n := argument("n")
	threeN := s.chainSetUp(n)
	g, h := s.planes(adjoints, n, threeN), s.planes(jets, n, threeN)
	for count := 1; count <= 4; count++ {
		when(channels, count, func() {
			s.sweep(clone(n), func(s isa) {
				ds, twice := s.slope(h[0])
				mixed, hx, curvature := s.vector(regMixed), s.vector(regHX), s.vector(regCurvature)
				for c := range count {
					s.MOVU(g[c], s.vector(c))
				}
				if count > 1 {
					s.MOVU(h[1], hx)
					s.MUL(hx, s.vector(1), mixed)
				}
				for c := 2; c < count; c++ {
					s.FMADD231(h[c], s.vector(c), mixed)
				}
				if count == 4 {
					s.ADD(hx, hx, curvature)
					s.MUL(s.vector(3), curvature, curvature)
				}
				for c := range count {
					s.MUL(ds, s.vector(c), s.vector(c))
				}
				if count > 1 {
					s.FNMADD231(twice, mixed, s.vector(0))
				}
				if count == 4 {
					s.FNMADD231(hx, curvature, s.vector(0))
					s.FNMADD231(twice, curvature, s.vector(1))
				}
				for c := range count {
					s.MOVU(s.vector(c), g[c])
				}
				advance(s.bytes, adjoints, jets)
			})
		})
	}
}

func (s isa) foldBack() {
	adjoints, jets, weights, channels := argument("adjoints"), argument("jets"), argument("weights"), argument("channels")
	rows, width, gap := argument("rows"), argument("width"), argument("stride")
	n, second := clone(gap), clone(rows)
	IMULQ(rows, n)
	SUBQ(width, gap)
	SHLQ(U8(s.log2Size), gap)
	threeN := s.chainSetUp(n)
	g, h := s.planes(adjoints, n, threeN), s.planes(jets, n, threeN)
	for count := 3; count <= 4; count++ {
		column := func(s isa) {
			v, a, b := s.vector(count-2), s.vector(regA), s.vector(regB)
			ds, twice := s.slope(h[0])
			mixed, hx, curvature := s.vector(regMixed), s.vector(regHX), s.vector(regCurvature)
			for c := range count - 1 {
				s.MOVU(g[c], s.vector(c))
			}
			s.MUL(h[count-2], a, mixed)
			s.FMADD231(h[count-1], b, mixed)
			s.MOVU(mixed, h[count-2])
			s.MUL(v, mixed, mixed)
			if count == 4 {
				s.MOVU(h[1], hx)
				s.FMADD231(hx, s.vector(1), mixed)
				s.MUL(hx, b, curvature)
				s.ADD(curvature, curvature, curvature)
				s.MUL(v, curvature, curvature)
			}
			for c := range count - 1 {
				s.MUL(ds, s.vector(c), s.vector(c))
			}
			s.FNMADD231(twice, mixed, s.vector(0))
			if count == 4 {
				s.FNMADD231(hx, curvature, s.vector(0))
				s.FNMADD231(twice, curvature, s.vector(1))
			}
			for c := range count - 1 {
				s.MOVU(s.vector(c), g[c])
			}
			advance(s.bytes, adjoints, jets)
		}
		when(channels, count, func() {
			consume(rows, 1, func() {
				s.BROADCAST(at(weights, 0), s.vector(regA))
				s.BROADCAST(Mem{Base: weights, Index: second, Scale: uint8(s.size)}, s.vector(regB))
				s.sweep(clone(width), column)
				ADDQ(gap, adjoints)
				ADDQ(gap, jets)
				advance(s.size, weights)
			})
		})
	}
}
