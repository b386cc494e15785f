package main

import . "github.com/mmcloughlin/avo/build"

func (s isa) adam() {
	s.begin("adam", "func(x, mean, square, gradient *float64, n int, step *float64)")
	x, mean, square, gradient := argument("x"), argument("mean"), argument("square"), argument("gradient")
	step := argument("step")
	// The fields of kernel.AdamStep, in order.
	keep1, take1, keep2, take2, rate, floor := s.vector(0), s.vector(1), s.vector(2), s.vector(3), s.vector(4), s.vector(5)
	for i := range 6 {
		VBROADCASTSD(at(step, 8*i), s.vector(i))
	}
	g, m, v := s.vector(6), s.vector(7), s.vector(8)
	consume(argument("n"), s.lanes, func() {
		VMOVUPD(at(gradient, 0), g)
		VMULPD(at(mean, 0), keep1, m)
		VFMADD231PD(take1, g, m)
		VMOVUPD(m, at(mean, 0))
		VMULPD(g, g, g)
		VMULPD(at(square, 0), keep2, v)
		VFMADD231PD(take2, g, v)
		VMOVUPD(v, at(square, 0))
		VSQRTPD(v, v)
		VADDPD(floor, v, v)
		VDIVPD(v, m, m)
		VFNMADD213PD(at(x, 0), rate, m)
		VMOVUPD(m, at(x, 0))
		advance(s.bytes, x, mean, square, gradient)
	})
	end()
}
