package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The parameters of kernel.Wendland's vector versions, in order.
const (
	centreT = iota
	centreX
	pace
	perTime
	perLength
	variance
)

// wendlandAt follows kernel.Wendland.at. The root bounds its speed, so AVX-512 would gain nothing.
func wendlandAt(t, x Mem, parameter func(i int) Mem) (a, b, value, seventh reg.VecVirtual) {
	dx := minus(load(parameter(centreX)), x)
	a = times(minus(minus(load(parameter(centreT)), t), times(dx, parameter(pace))), parameter(perTime))
	b = times(dx, parameter(perLength))
	r := root(plus(times(a, a), times(b, b)))
	u := greater(minus(load(constants.at(1)), times(r, constants.at(0.125))), constants.at(0))
	u2 := times(u, u)
	seventh = times(times(u2, u2), times(u2, u))
	return a, b, times(seventh, times(u, plus(r, constants.at(1)))), seventh
}

func wendland() {
	overRows("wendlandAdd", "dst, t, x", func(row func(string) Mem, parameter func(int) Mem) Op {
		_, _, value, _ := wendlandAt(row("t"), row("x"), parameter)
		VMOVUPD(plus(times(value, parameter(variance)), row("dst")), row("dst"))
		return nil
	})

	// The sums take the place of the parameters.
	TEXT("wendlandSumsAVX2", NOSPLIT, "func(weights, t, x *float64, n int, parameters *float64)")
	Pragma("noescape")
	weights, t, x, parameters := argument("weights"), argument("t"), argument("x"), argument("parameters")
	parameter := func(i int) Mem { return at(parameters, 32*i) }
	sums := []reg.VecVirtual{zero(), zero(), zero(), zero(), zero(), zero()}
	consume(argument("n"), 4, func() {
		a, b, value, seventh := wendlandAt(at(t, 0), at(x, 0), parameter)
		weight := load(at(weights, 0))
		slope := times(seventh, weight)
		slopeA, slopeB := times(slope, a), times(slope, b)
		VFMADD231PD(value, weight, sums[0])
		VADDPD(slopeA, sums[1], sums[1])
		VADDPD(slopeB, sums[2], sums[2])
		VFMADD231PD(slopeA, a, sums[3])
		VFMADD231PD(slopeA, b, sums[4])
		VFMADD231PD(slopeB, b, sums[5])
		advance(32, weights, t, x)
	})
	for i, sum := range sums {
		VMOVUPD(sum, parameter(i))
	}
	end()
}
