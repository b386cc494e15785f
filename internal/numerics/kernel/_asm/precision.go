package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// format is what differs between float64 and float32 under any instruction set.
type format struct {
	size      int    // of a value, in bytes
	log2Size  int    // for shifts
	mantissa  int    // stored bits
	one       uint64 // the bits of 1
	polyTerms int    // of tanh's polynomial
}

var (
	double = format{size: 8, log2Size: 3, mantissa: 52, one: math.Float64bits(1), polyTerms: 11}
	single = format{size: 4, log2Size: 2, mantissa: 23, one: uint64(math.Float32bits(1)), polyTerms: 6}
)

// padding is kernel.Lanes.
const padding = 8

// instructions are the x86 ones for one format, named without V and PD or PS.
type instructions struct {
	MOVU, MOVA, BROADCAST, ADD, SUB, MUL, DIV, MIN, AND, ANDN, OR, XOR, SHIFT,
	FMADD213, FMADD231, FNMADD213, FNMADD231 func(...Op)
}

var mnemonics = map[format]instructions{
	double: {
		VMOVUPD, VMOVAPD, VBROADCASTSD, VADDPD, VSUBPD, VMULPD, VDIVPD, VMINPD, VANDPD, VANDNPD, VORPD, VXORPD, VPSLLQ,
		VFMADD213PD, VFMADD231PD, VFNMADD213PD, VFNMADD231PD,
	},
	single: {
		VMOVUPS, VMOVAPS, VBROADCASTSS, VADDPS, VSUBPS, VMULPS, VDIVPS, VMINPS, VANDPS, VANDNPS, VORPS, VXORPS, VPSLLD,
		VFMADD213PS, VFMADD231PS, VFNMADD213PS, VFNMADD231PS,
	},
}

// in returns the instruction set for values of the given format.
func (s isa) in(f format) isa {
	s.format, s.instructions, s.lanes = f, mnemonics[f], s.bytes/f.size
	return s
}

// eitherFormat emits a function whose argument size says which format it works in.
func (s isa) eitherFormat(name, signature string, body func(s isa)) {
	s.begin(name, signature)
	when(argument("size"), double.size, func() { body(s.in(double)) })
	body(s.in(single))
	end()
}

// narrowed has vectors no longer than the padding. Only float32 under AVX-512
// has longer ones, so only its rows can end in half a vector.
func (s isa) narrowed() isa {
	s.bytes = min(s.bytes, padding*s.size)
	return s.in(s.format)
}

// sweep emits body for each vector of count values, a multiple of the padding.
func (s isa) sweep(count reg.Register, body func(s isa)) {
	consume(count, s.lanes, func() { body(s) })
	if s.lanes > padding {
		consume(count, padding, func() { body(s.narrowed()) })
	}
}
