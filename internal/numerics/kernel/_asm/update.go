package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// updateSlivers is kernel.UpdateSlivers.
const updateSlivers = 3

// update takes the slivers of A in turn past those of B. A sliver is one vector wide.
func (s isa) update() {
	s.begin("update", "func(c, start, a, b *float64, stride, m, slivers, k int)")
	c, start, a, b, stride := argument("c"), argument("start"), argument("a"), argument("b"), argument("stride")
	m, slivers, k := argument("m"), argument("slivers"), argument("k")
	SHLQ(U8(3), stride)
	sliverBytes := GP64()
	IMUL3Q(U32(s.bytes), k, sliverBytes)
	// The next call's B follows this one's, and is fetched over some 96 rows.
	nextB, fetchBytes := GP64(), s.bytes*s.lanes/8
	LEAQ(Mem{Base: sliverBytes, Index: sliverBytes, Scale: 2}, nextB)
	ADDQ(b, nextB)
	for width := 1; width <= updateSlivers; width++ {
		sum := func(i, j int) reg.Register { return s.vector(i*width + j) }
		spare := func(i int) reg.Register { return sum(s.lanes, i) }
		block := func() {
			// The start is needed only at the end, by when it has arrived.
			row := clone(start)
			for i := range s.lanes {
				for offset := 0; offset < width*s.bytes; offset += 64 {
					PREFETCHT0(at(row, offset))
				}
				PREFETCHT0(at(row, width*s.bytes-1))
				ADDQ(stride, row)
				for j := range width {
					VXORPD(sum(i, j), sum(i, j), sum(i, j))
				}
			}
			cursor, left := clone(b), clone(k)
			bRow := fourRows(cursor, sliverBytes, nil)
			for _, steps := range []int{4, 1} {
				consume(left, steps, func() {
					for step := range steps {
						for j := range width {
							VMOVUPD(bRow[j].Offset(step*s.bytes), spare(j))
						}
						for i := range s.lanes {
							VBROADCASTSD(at(a, step*s.bytes+8*i), spare(width))
							for j := range width {
								VFMADD231PD(spare(j), spare(width), sum(i, j))
							}
						}
					}
					if steps > 1 {
						PREFETCHT1(at(nextB, 0))
						advance(fetchBytes, nextB)
						for offset := 0; offset < steps*s.bytes; offset += 64 {
							PREFETCHT0(at(a, 512+offset))
						}
					}
					advance(steps*s.bytes, a, cursor)
				})
			}
			for i := range s.lanes {
				for j := range width {
					VADDPD(at(start, j*s.bytes), sum(i, j), sum(i, j))
					VMOVUPD(sum(i, j), at(c, j*s.bytes))
				}
				ADDQ(stride, c)
				ADDQ(stride, start)
			}
		}
		when(slivers, width, func() { consume(m, s.lanes, block) })
	}
	end()
}

// pack copies a few rows, a sliver at a time.
func (s isa) pack() {
	s.begin("pack", "func(dst, src *float64, stride, rows, n, k int)")
	dst, src, stride, rows, sliverBytes := argument("dst"), argument("src"), argument("stride"), argument("rows"), GP64()
	SHLQ(U8(3), stride)
	IMUL3Q(U32(s.bytes), argument("k"), sliverBytes)
	consume(argument("n"), s.lanes, func() {
		to, from := clone(dst), clone(src)
		consume(clone(rows), 1, func() {
			VMOVUPD(at(from, 0), s.vector(0))
			VMOVUPD(s.vector(0), at(to, 0))
			ADDQ(stride, from)
			advance(s.bytes, to)
		})
		ADDQ(sliverBytes, dst)
		advance(s.bytes, src)
	})
	end()
}

func (n *neon) pack() {
	const dst, src, stride, rows, columns, k, to, from, left = "R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R8"
	n.function("pack", []string{"dst", "src", "stride", "rows", "n", "k"}, 0, func() {
		n.consume(columns, 4, func() {
			n.emit("MOVD %s, %s", dst, to)
			n.emit("MOVD %s, %s", src, from)
			n.emit("MOVD %s, %s", rows, left)
			n.consume(left, 1, func() {
				n.loadRow(0, 2, from)
				n.storeRow(to, 0, 2)
				n.emit("ADD %s, %s", n.values(stride), from)
				n.advance(2*neonBytes, to)
			})
			n.emit("ADD %s<<5, %s", k, dst)
			n.advance(2*neonBytes, src)
		})
	})
}

// update is [isa.update] for slivers of two vectors.
func (n *neon) update() {
	const c, start, a, b, stride, m, slivers, k, left = "R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7", "R11"
	const rows, bRow, scalars = 4, 24, 30
	cursors := []string{"R8", "R9", "R10"}
	n.function("update", []string{"c", "start", "a", "b", "stride", "m", "slivers", "k"}, 0, func() {
		for count := 1; count <= updateSlivers; count++ {
			width := 2 * count
			block := func() {
				for sum := range rows * width {
					n.zero(sum)
				}
				n.emit("MOVD %s, %s", b, cursors[0])
				for j := 1; j < count; j++ {
					n.emit("ADD %s<<5, %s, %s", k, cursors[j-1], cursors[j])
				}
				n.emit("MOVD %s, %s", k, left)
				n.consume(left, 1, func() {
					for j := range count {
						n.loadRow(bRow+2*j, 2, cursors[j])
					}
					for i := range rows {
						n.emit("FMOVD %d(%s), F%d", 8*i, a, scalars+i%2)
						for j := range width {
							n.addScaled(i*width+j, bRow+j, scalars+i%2)
						}
					}
					n.advance(2*neonBytes, append([]string{a}, cursors[:count]...)...)
				})
				for i := range rows {
					n.loadRow(bRow, width, start)
					for j := range width {
						n.add(bRow+j, bRow+j, i*width+j)
					}
					n.storeRow(c, bRow, width)
					n.emit("ADD %s, %s", n.values(stride), c)
					n.emit("ADD %s, %s", n.values(stride), start)
				}
			}
			n.when(slivers, count, func() { n.consume(m, rows, block) })
		}
	})
}
