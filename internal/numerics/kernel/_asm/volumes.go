package main

import (
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The kernels of the finite volumes follow their portable twins operation by operation, on virtual
// registers. They fuse nothing, so they give the twins' bits. Their roots and quotients gain nothing
// from AVX-512.

// of returns a new vector that holds an instruction's result for a and b. Only b may be in memory.
func of(instruction func(...Op), a, b Op) reg.VecVirtual {
	result := YMM()
	instruction(b, a, result)
	return result
}

func plus(a, b Op) reg.VecVirtual    { return of(VADDPD, a, b) }
func minus(a, b Op) reg.VecVirtual   { return of(VSUBPD, a, b) }
func times(a, b Op) reg.VecVirtual   { return of(VMULPD, a, b) }
func over(a, b Op) reg.VecVirtual    { return of(VDIVPD, a, b) }
func lesser(a, b Op) reg.VecVirtual  { return of(VMINPD, a, b) }
func greater(a, b Op) reg.VecVirtual { return of(VMAXPD, a, b) }

func load(from Op) reg.VecVirtual {
	result := YMM()
	VMOVUPD(from, result)
	return result
}

func root(a Op) reg.VecVirtual {
	result := YMM()
	VSQRTPD(a, result)
	return result
}

func zero() reg.VecVirtual { return load(constants.at(0)) }

// below returns the mask of a < b.
func below(a, b Op) reg.VecVirtual {
	result := YMM()
	VCMPPD(U8(1), b, a, result)
	return result
}

func pick(mask, then, otherwise Op) reg.VecVirtual {
	result := YMM()
	VBLENDVPD(mask, then, otherwise, result)
	return result
}

// constantTable keeps each constant of these kernels, once for every lane.
type constantTable map[float64]Mem

var constants = constantTable{}

func (c constantTable) at(value float64) Mem {
	if _, ok := c[value]; !ok {
		c[value] = GLOBL(newLabel("lanes"), RODATA|NOPTR)
		for lane := range 4 {
			DATA(8*lane, F64(value))
		}
	}
	return c[value]
}

// overRows emits a kernel that takes the named rows, their length n, and four copies of each of its
// parameters. The body works on one vector of each. It may return one, of which the kernel leaves
// the greatest in each lane in place of the first parameter.
func overRows(name, rows string, body func(row func(name string) Mem, parameter func(i int) Mem) Op) {
	TEXT(name+"AVX2", NOSPLIT, "func("+rows+" *float64, n int, parameters *float64)")
	Pragma("noescape")
	bases := map[string]reg.Register{}
	for _, row := range strings.Split(rows, ", ") {
		bases[row] = argument(row)
	}
	parameters, index, top := argument("parameters"), GP64(), zero()
	XORQ(index, index)
	consume(argument("n"), 4, func() {
		row := func(name string) Mem { return Mem{Base: bases[name], Index: index, Scale: 8} }
		if result := body(row, func(i int) Mem { return at(parameters, 32*i) }); result != nil {
			VMAXPD(top, result, top)
		}
		ADDQ(U32(4), index)
	})
	VMOVUPD(top, at(parameters, 0))
	end()
}

func volumes() {
	overRows("multiply", "dst, a, b", func(row func(string) Mem, _ func(int) Mem) Op {
		VMOVUPD(times(load(row("a")), row("b")), row("dst"))
		return nil
	})
	overRows("limit", "rises, means", limit)
	overRows("water", "mass, momentum, h, v, rightH, rightV", water)
	overRows("gas", "mass, momentum, energy, density, v, p, rightDensity, rightV, rightP", gas)
	overRows("cubic", "lo, mid, hi, mean, p, q", cubic)
}

func limit(row func(string) Mem, _ func(int) Mem) Op {
	mean := load(row("means").Offset(8))
	before, after := minus(mean, row("means")), minus(load(row("means").Offset(16)), mean)
	central := times(plus(before, after), constants.at(0.5))
	least, most := lesser(before, after), greater(before, after)
	rising := greater(lesser(plus(least, least), central), constants.at(0))
	VMOVUPD(plus(rising, lesser(greater(plus(most, most), central), constants.at(0))), row("rises"))
	return nil
}

func water(row func(string) Mem, parameter func(int) Mem) Op {
	gravity := parameter(0)
	side := func(depth, velocity string) (h, q, thrust, slow, fast Op) {
		h, v := load(row(depth)), load(row(velocity))
		square := times(h, gravity)
		celerity := root(square)
		q = times(h, v)
		return h, q, plus(times(q, v), times(times(square, h), constants.at(0.5))), minus(v, celerity),
			plus(v, celerity)
	}
	h, q, thrust, slow, fast := side("h", "v")
	rightH, rightQ, rightThrust, rightSlow, rightFast := side("rightH", "rightV")
	against := minus(zero(), lesser(lesser(slow, rightSlow), constants.at(0)))
	along := greater(greater(fast, rightFast), constants.at(0))
	share := over(against, greater(plus(against, along), constants.at(tiny)))
	jump := minus(rightQ, q)
	VMOVUPD(plus(q, times(share, minus(jump, times(along, minus(rightH, h))))), row("mass"))
	VMOVUPD(plus(thrust, times(share, minus(minus(rightThrust, thrust), times(along, jump)))), row("momentum"))
	return greater(against, along)
}

// tiny is kernel.tiny.
const tiny = 1e-100

func gas(row func(string) Mem, parameter func(int) Mem) Op {
	gamma, heat := parameter(0), parameter(1)
	side := func(density, v, p string) (slow, fast Op) {
		sound := root(over(times(load(row(p)), gamma), greater(load(row(density)), constants.at(tiny))))
		return minus(load(row(v)), sound), plus(sound, row(v))
	}
	slow, fast := side("density", "v", "p")
	rightSlow, rightFast := side("rightDensity", "rightV", "rightP")
	lo, hi := lesser(slow, rightSlow), greater(fast, rightFast)
	speed := greater(minus(zero(), lo), hi)
	through := times(minus(lo, row("v")), row("density"))
	rightThrough := times(minus(hi, row("rightV")), row("rightDensity"))
	push := plus(minus(minus(load(row("p")), row("rightP")), times(through, row("v"))),
		times(rightThrough, row("rightV")))
	contact := over(push, greater(minus(rightThrough, through), constants.at(tiny)))

	leftward := below(contact, constants.at(0))
	upwind := func(left, right string) Op { return pick(leftward, row(right), load(row(left))) }
	wave := pick(leftward, hi, lo)
	through = pick(leftward, rightThrough, through)
	density, v, p := upwind("density", "rightDensity"), upwind("v", "rightV"), upwind("p", "rightP")
	// The face lies behind the outer wave if that moves away from the contact's side of it.
	behind := pick(leftward, below(zero(), wave), below(wave, constants.at(0)))
	flow := times(density, v)
	total := plus(times(p, heat), times(times(flow, v), constants.at(0.5)))
	starP := plus(p, times(through, minus(contact, v)))
	share := over(contact, minus(wave, contact))
	mass := times(share, through)
	VMOVUPD(pick(behind, mass, flow), row("mass"))
	VMOVUPD(pick(behind, plus(times(mass, contact), starP), plus(times(flow, v), p)), row("momentum"))
	energy := plus(minus(times(total, minus(wave, v)), times(p, v)), times(starP, wave))
	VMOVUPD(pick(behind, times(share, energy), times(v, plus(total, p))), row("energy"))
	return speed
}

func cubic(row func(string) Mem, _ func(int) Mem) Op {
	p, q := load(row("p")), load(row("q"))
	radius := root(p)
	x := over(greater(minus(zero(), q), q), times(radius, p))
	y := plus(times(x, minus(load(constants.at(0.1607)), times(x, constants.at(0.0267)))),
		constants.at(0.8660254037844386))
	for range 2 {
		square := times(y, y)
		above := plus(times(times(square, y), constants.at(8)), x)
		y = over(above, minus(times(square, constants.at(12)), constants.at(3)))
	}
	half := times(y, radius)
	apart := times(root(times(minus(load(constants.at(1)), times(y, y)), constants.at(3))), radius)
	negative := below(q, constants.at(0))
	half = pick(negative, minus(zero(), half), half)
	outer, pair := plus(plus(half, half), row("mean")), minus(load(row("mean")), half)
	first, second := minus(pair, apart), plus(pair, apart)
	VMOVUPD(pick(negative, outer, first), row("lo"))
	VMOVUPD(pick(negative, first, second), row("mid"))
	VMOVUPD(pick(negative, second, outer), row("hi"))
	return nil
}
