package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/reg"
)

// mostFactors is kernel.MostFactors.
const mostFactors = 6

func (s isa) addProduct() {
	const scale, product = 0, 1
	dst, start, addresses := argument("dst"), argument("start"), argument("factors")
	count, n := argument("count"), argument("n")
	s.BROADCAST(at(argument("scale"), 0), s.vector(scale))
	for length := 1; length <= mostFactors; length++ {
		when(count, length, func() {
			var factors []reg.Register
			for i := range length {
				factors = append(factors, GP64())
				MOVQ(at(addresses, 8*i), factors[i])
			}
			s.sweep(n, func(s isa) {
				s.MUL(at(factors[0], 0), s.vector(scale), s.vector(product))
				for _, factor := range factors[1:] {
					s.MUL(at(factor, 0), s.vector(product), s.vector(product))
				}
				s.ADD(at(start, 0), s.vector(product), s.vector(product))
				s.MOVU(s.vector(product), at(dst, 0))
				advance(s.bytes, dst, start)
				advance(s.bytes, factors...)
			})
		})
	}
}

func (n *neon) product() {
	const dst, start, scaleAt, addresses, count, values = "R0", "R1", "R2", "R3", "R4", "R5"
	const scale, product, operand = 0, 1, 2
	factor := func(i int) string { return fmt.Sprint("R", 8+i) }
	n.eitherFormat("addProduct", []string{"dst", "start", "scale", "factors", "count", "n"}, func() {
		n.broadcastNext(scale, scaleAt)
		for length := 1; length <= mostFactors; length++ {
			n.when(count, length, func() {
				for i := range length {
					n.emit("MOVD %d(%s), %s", 8*i, addresses, factor(i))
				}
				n.consume(values, n.lanes(), func() {
					n.move(product, scale)
					for i := range length {
						n.load(operand, factor(i))
						n.mul(product, product, operand)
						n.advance(neonBytes, factor(i))
					}
					n.load(operand, start)
					n.add(product, product, operand)
					n.store(dst, product)
					n.advance(neonBytes, dst, start)
				})
			})
		}
	})
}
