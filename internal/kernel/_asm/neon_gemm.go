package main

// gemm computes one panel of columns, as [isa.gemm] does.
func (n *neon) gemm() {
	const (
		product, vectors                           = "R0", "R1"
		c, start, a, b                             = "R2", "R3", "R4", "R5"
		cStride, startStride, aColumn, bStride     = "R6", "R7", "R8", "R9"
		rows, depth, aCursor, bCursor, productsDue = "R10", "R11", "R12", "R13", "R14"
	)
	rowOffsets := []string{"ZR", "R19", "R20", "R21", "R22", "R23", "R24"} // of A's rows, in bytes
	block := func(height, width int) {
		bRow := height * width
		scalars := bRow + width
		for i := range height {
			n.loadRow(i*width, width, start)
			n.emit("ADD %s, %s", startStride, start)
		}
		n.emit("MOVD %s, %s", a, aCursor)
		n.emit("MOVD %s, %s", b, bCursor)
		n.emit("MOVD %s, %s", depth, productsDue)
		n.consume(productsDue, 1, func() {
			n.loadRow(bRow, width, bCursor)
			for i := range height {
				scalar := scalars + i%4
				n.emit("FMOVD (%s)(%s), F%d", aCursor, rowOffsets[i], scalar)
				for j := range width {
					n.addScaled(i*width+j, bRow+j, scalar)
				}
			}
			n.emit("ADD %s, %s", aColumn, aCursor)
			n.emit("ADD %s, %s", bStride, bCursor)
		})
		for i := range height {
			n.storeRow(c, i*width, width)
			n.emit("ADD %s, %s", cStride, c)
		}
		n.emit("ADD %s, %s", rowOffsets[height], a)
	}
	n.function("gemm", []string{"product", "vectors"}, 0, func() {
		for i, r := range []string{
			fieldC / 8: c, fieldStart / 8: start, fieldA / 8: a, fieldB / 8: b,
			fieldCStride / 8: cStride, fieldStartStride / 8: startStride, fieldBStride / 8: bStride,
			fieldARow / 8: rowOffsets[1], fieldAColumn / 8: aColumn, fieldM / 8: rows, fieldK / 8: depth,
		} {
			n.emit("MOVD %d(%s), %s", 8*i, product, r)
		}
		for i := 2; i < len(rowOffsets); i++ {
			n.emit("ADD %s, %s, %s", rowOffsets[1], rowOffsets[i-1], rowOffsets[i])
		}
		panel := func(width int, heights ...int) {
			n.when(vectors, width, func() {
				for _, height := range heights {
					n.consume(rows, height, func() { block(height, width) })
				}
			})
		}
		panel(4, 6, 4, 3, 2, 1)
		panel(8, 2, 1)
	})
}

// gemv takes four rows at a time, with eight partial sums for each.
func (n *neon) gemv() {
	const y, a, x, rows, columns, cursor, left = "R0", "R1", "R2", "R3", "R4", "R5", "R6"
	const xValues, aValues = 16, 20
	cursors := []string{"R7", "R8", "R9", "R10"}
	n.function("gemv", []string{"y", "a", "x", "m", "n"}, 0, func() {
		n.consume(rows, 4, func() {
			for _, row := range cursors {
				n.emit("MOVD %s, %s", a, row)
				n.emit("ADD %s<<3, %s", columns, a)
			}
			for sum := range 16 {
				n.zero(sum)
			}
			n.emit("MOVD %s, %s", x, cursor)
			n.emit("MOVD %s, %s", columns, left)
			n.consume(left, 8, func() {
				n.loadRow(xValues, 4, cursor)
				for i, row := range cursors {
					n.loadRow(aValues, 4, row)
					for j := range 4 {
						n.addProduct(4*i+j, aValues+j, xValues+j)
					}
				}
				n.advance(4*neonBytes, append(cursors, cursor)...)
			})
			for sum := 0; sum < 16; sum += 4 {
				n.add(sum, sum, sum+2)
				n.add(sum+1, sum+1, sum+3)
				n.addPairs(sum, sum, sum+1)
			}
			n.addPairs(0, 0, 4)
			n.addPairs(1, 8, 12)
			n.storeRow(y, 0, 2)
			n.advance(2*neonBytes, y)
		})
	})
}
