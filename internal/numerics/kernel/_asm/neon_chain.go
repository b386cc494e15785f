package main

import "slices"

// The registers that the chain rules share.
const neonSlope, neonTwice, neonOne = 29, 30, 31

// chainSetUp loads the ones, and points each block's other registers at the
// planes that follow its first.
func (n *neon) chainSetUp(planeLen string, blocks ...[]string) {
	n.emit("FMOV%s $(1.0), F%d", n.letter(), neonOne)
	n.emit("VDUP V%d.%s[0], %s", neonOne, n.letter(), n.vector(neonOne))
	for _, planes := range blocks {
		for c := 1; c < len(planes); c++ {
			n.emit("ADD %s, %s, %s", n.values(planeLen), planes[c-1], planes[c])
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
	n.eitherFormat("chain", []string{"jets", "n", "channels"}, func() {
		n.chainSetUp(planeLen, jets)
		for count := 2; count <= 4; count++ {
			n.when(channels, count, func() {
				n.consume(planeLen, n.lanes(), func() {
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
	n.eitherFormat("chainBack", []string{"adjoints", "jets", "n", "channels"}, func() {
		n.chainSetUp(planeLen, adjoints, jets)
		for count := 1; count <= 4; count++ {
			n.when(channels, count, func() {
				n.consume(planeLen, n.lanes(), func() {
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

func (n *neon) foldBack() {
	const first, second, rows, width, gap, channels, planeLen, left = "R2", "R12", "R3", "R4", "R5", "R6", "R13", "R14"
	const g, h, mixed, curvature, a, b = 0, 4, 8, 9, 10, 11
	adjoints, jets := []string{"R0", "R7", "R8"}, []string{"R1", "R9", "R10", "R11"}
	n.eitherFormat("foldBack", []string{"adjoints", "jets", "weights", "rows", "width", "stride", "channels"}, func() {
		n.emit("MUL %s, %s, %s", rows, gap, planeLen)
		n.emit("SUB %s, %s", width, gap)
		n.emit("ADD %s, %s, %s", n.values(rows), first, second)
		n.chainSetUp(planeLen, adjoints, jets)
		for count := 3; count <= 4; count++ {
			v, cursors := g+count-2, slices.Concat(adjoints[:count-1], jets[:count])
			column := func() {
				for c := range count {
					n.load(h+c, jets[c])
				}
				for c := range count - 1 {
					n.load(g+c, adjoints[c])
				}
				n.slope(h)
				n.mul(mixed, h+count-2, a)
				n.addProduct(mixed, h+count-1, b)
				n.store(jets[count-2], mixed)
				n.mul(mixed, mixed, v)
				if count == 4 {
					n.addProduct(mixed, h+1, g+1)
					n.mul(curvature, h+1, b)
					n.add(curvature, curvature, curvature)
					n.mul(curvature, curvature, v)
				}
				for c := range count - 1 {
					n.mul(g+c, g+c, neonSlope)
				}
				n.subProduct(g, neonTwice, mixed)
				if count == 4 {
					n.subProduct(g, h+1, curvature)
					n.subProduct(g+1, neonTwice, curvature)
				}
				for c := range count - 1 {
					n.store(adjoints[c], g+c)
				}
				n.advance(neonBytes, cursors...)
			}
			n.when(channels, count, func() {
				n.consume(rows, 1, func() {
					n.broadcastNext(a, first)
					n.broadcastNext(b, second)
					n.emit("MOVD %s, %s", width, left)
					n.consume(left, n.lanes(), column)
					for _, cursor := range cursors {
						n.emit("ADD %s, %s", n.values(gap), cursor)
					}
				})
			})
		}
	})
}
