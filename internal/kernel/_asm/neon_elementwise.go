package main

// tanh follows kernel.tanhPortable, on four vectors in step.
func (n *neon) tanh() {
	const x, count, constants, cursor = "R0", "R1", "R2", "R3"
	const value, q, power, even, odd = 0, 4, 8, 12, 16 // each the first of four registers
	const (
		// The fields of kernel.tanhConstants, in order.
		limit = 20 + iota
		slope
		rounder
		halfLn2
		one
		two
		sign
		coefficient
	)
	each := func(emit func(i int)) {
		for i := range 4 {
			emit(i)
		}
	}
	n.function("tanh", []string{"x", "n", "constants"}, 0, func() {
		for r := limit; r < coefficient; r++ {
			n.broadcastNext(r, constants)
		}
		n.consume(count, 8, func() {
			p, next := even, odd // Horner's rule alternates between the two
			n.loadRow(value, 4, x)
			n.emit("MOVD %s, %s", constants, cursor)
			n.broadcastNext(coefficient, cursor)
			each(func(i int) {
				n.abs(q+i, value+i)
				n.min(q+i, q+i, limit)
				n.move(power+i, rounder)
				n.addProduct(power+i, q+i, slope)
				n.sub(p+i, power+i, rounder)
				n.emit("VSHL $52, V%[1]d.D2, V%[1]d.D2", power+i)
				n.addProduct(q+i, p+i, halfLn2)
				n.move(p+i, coefficient)
			})
			for range polyTerms - 1 {
				n.broadcastNext(coefficient, cursor)
				each(func(i int) {
					n.move(next+i, coefficient)
					n.addProduct(next+i, p+i, q+i)
				})
				p, next = next, p
			}
			each(func(i int) {
				n.mul(p+i, p+i, q+i)
				n.sub(q+i, one, power+i)
				n.subProduct(q+i, p+i, power+i)
				n.sub(p+i, two, q+i)
				n.div(q+i, q+i, p+i)
				n.emit("VBIT V%d.B16, V%d.B16, V%d.B16", sign, value+i, q+i) // copies the sign
			})
			n.storeRow(x, q, 4)
			n.advance(4*neonBytes, x)
		})
	})
}

// The registers that chain and chainBack share.
const neonSlope, neonTwice, neonOne = 29, 30, 31

// chainSetUp loads the ones, and points each block's other registers at the
// planes that follow its first.
func (n *neon) chainSetUp(planeLen string, blocks ...[]string) {
	n.emit("FMOVD $(1.0), F%d", neonOne)
	n.emit("VDUP V%[1]d.D[0], V%[1]d.D2", neonOne)
	for _, planes := range blocks {
		for c := 1; c < len(planes); c++ {
			n.emit("ADD %s<<3, %s, %s", planeLen, planes[c-1], planes[c])
		}
	}
}

// slope sets neonSlope = 1-h² and neonTwice = 2h.
func (n *neon) slope(h int) {
	n.move(neonSlope, neonOne)
	n.subProduct(neonSlope, h, h)
	n.add(neonTwice, h, h)
}

// chain keeps channel c in register c.
func (n *neon) chain() {
	const planeLen, channels = "R1", "R2"
	jets := []string{"R0", "R3", "R4", "R5"}
	n.function("chain", []string{"jets", "n", "channels"}, 0, func() {
		n.chainSetUp(planeLen, jets)
		for count := 2; count <= 4; count++ {
			n.when(channels, count, func() {
				n.consume(planeLen, 2, func() {
					for c := range count {
						n.load(c, jets[c])
					}
					n.slope(0)
					if count == 4 {
						n.mul(neonTwice, neonTwice, 1)
						n.subProduct(3, neonTwice, 1)
					}
					for c := 1; c < count; c++ {
						n.mul(c, c, neonSlope)
						n.store(jets[c], c)
					}
					n.advance(neonBytes, jets[:count]...)
				})
			})
		}
	})
}

func (n *neon) chainBack() {
	const planeLen, channels = "R2", "R3"
	const g, h, mixed, curvature = 0, 4, 8, 9
	adjoints, jets := []string{"R0", "R4", "R5", "R6"}, []string{"R1", "R7", "R8", "R9"}
	n.function("chainBack", []string{"adjoints", "jets", "n", "channels"}, 0, func() {
		n.chainSetUp(planeLen, adjoints, jets)
		for count := 1; count <= 4; count++ {
			n.when(channels, count, func() {
				n.consume(planeLen, 2, func() {
					for c := range count {
						n.load(g+c, adjoints[c])
						n.load(h+c, jets[c])
					}
					n.slope(h)
					if count > 1 {
						n.mul(mixed, h+1, g+1)
					}
					for c := 2; c < count; c++ {
						n.addProduct(mixed, h+c, g+c)
					}
					if count == 4 {
						n.add(curvature, h+1, h+1)
						n.mul(curvature, curvature, g+3)
					}
					for c := range count {
						n.mul(g+c, g+c, neonSlope)
					}
					if count > 1 {
						n.subProduct(g, neonTwice, mixed)
					}
					if count == 4 {
						n.subProduct(g, h+1, curvature)
						n.subProduct(g+1, neonTwice, curvature)
					}
					for c := range count {
						n.store(adjoints[c], g+c)
						n.advance(neonBytes, adjoints[c], jets[c])
					}
				})
			})
		}
	})
}

func (n *neon) adam() {
	const x, mean, square, gradient, count, step = "R0", "R1", "R2", "R3", "R4", "R5"
	const (
		// The fields of kernel.AdamStep, in order.
		keep1 = iota
		take1
		keep2
		take2
		rate
		floor

		g
		m
		v
		position
	)
	n.function("adam", []string{"x", "mean", "square", "gradient", "n", "step"}, 0, func() {
		for r := keep1; r <= floor; r++ {
			n.broadcastNext(r, step)
		}
		n.consume(count, 2, func() {
			n.load(g, gradient)
			n.load(m, mean)
			n.load(v, square)
			n.load(position, x)
			n.mul(m, m, keep1)
			n.addProduct(m, g, take1)
			n.store(mean, m)
			n.mul(g, g, g)
			n.mul(v, v, keep2)
			n.addProduct(v, g, take2)
			n.store(square, v)
			n.sqrt(v, v)
			n.add(v, v, floor)
			n.div(m, m, v)
			n.subProduct(position, m, rate)
			n.store(x, position)
			n.advance(neonBytes, x, mean, square, gradient)
		})
	})
}
