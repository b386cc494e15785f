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
	group := func(vectors int) {
		each := func(emit func(i int)) {
			for i := range vectors {
				emit(i)
			}
		}
		p, next := even, odd // Horner's rule alternates between the two
		n.loadRow(value, vectors, x)
		n.emit("MOVD %s, %s", constants, cursor)
		n.broadcastNext(coefficient, cursor)
		each(func(i int) {
			n.abs(q+i, value+i)
			n.min(q+i, q+i, limit)
			n.move(power+i, rounder)
			n.addProduct(power+i, q+i, slope)
			n.sub(p+i, power+i, rounder)
			n.emit("VSHL $%d, %[2]s, %[2]s", n.mantissa, n.vector(power+i))
			n.addProduct(q+i, p+i, halfLn2)
			n.move(p+i, coefficient)
		})
		for range n.polyTerms - 1 {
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
		n.storeRow(x, q, vectors)
		n.advance(vectors*neonBytes, x)
	}
	n.eitherFormat("tanh", []string{"x", "n", "constants"}, func() {
		for r := limit; r < coefficient; r++ {
			n.broadcastNext(r, constants)
		}
		for vectors := 4; vectors*n.lanes() >= padding; vectors /= 2 {
			n.consume(count, vectors*n.lanes(), func() { group(vectors) })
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
