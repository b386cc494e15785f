package main

import (
	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// The conversions are bound by memory, so AVX-512 uses those of AVX2. They
// convert whole groups of four values, and ignore the rest.

func (s isa) convert() {
	s.begin("narrow", "func(dst *float32, src *float64, n int)")
	dst, src := argument("dst"), argument("src")
	consume(argument("n"), 4, func() {
		VCVTPD2PSY(at(src, 0), reg.X0)
		VMOVUPS(reg.X0, at(dst, 0))
		advance(4*single.size, dst)
		advance(4*double.size, src)
	})
	end()

	s.begin("widen", "func(dst *float64, src *float32, n int)")
	dst, src = argument("dst"), argument("src")
	consume(argument("n"), 4, func() {
		VCVTPS2PD(at(src, 0), reg.Y0)
		VMOVUPD(reg.Y0, at(dst, 0))
		advance(4*double.size, dst)
		advance(4*single.size, src)
	})
	end()
}

func (n *neon) convert() {
	const dst, src, count = "R0", "R1", "R2"
	n.function("narrow", []string{"dst", "src", "n"}, 0, func() {
		n.consume(count, 4, func() {
			n.loadRow(0, 2, src)
			n.word(0x0e616802, "fcvtn v2.2s, v0.2d")
			n.word(0x4e616822, "fcvtn2 v2.4s, v1.2d")
			n.store(dst, 2)
			n.advance(4*single.size, dst)
			n.advance(4*double.size, src)
		})
	})
	n.function("widen", []string{"dst", "src", "n"}, 0, func() {
		n.consume(count, 4, func() {
			n.load(2, src)
			n.word(0x0e617840, "fcvtl v0.2d, v2.2s")
			n.word(0x4e617841, "fcvtl2 v1.2d, v2.4s")
			n.storeRow(dst, 0, 2)
			n.advance(4*double.size, dst)
			n.advance(4*single.size, src)
		})
	})
}
