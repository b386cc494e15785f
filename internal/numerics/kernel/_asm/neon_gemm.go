package main

// gemm computes one panel of columns, as [isa.gemm] does.
func (n *neon) gemm() {
	const (
		product, columns                           = "R0", "R1"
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
				n.emit("FMOV%s (%s)(%s), F%d", n.letter(), aCursor, rowOffsets[i], scalar)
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
	n.eitherFormat("gemm", []string{"product", "columns"}, func() {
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
			n.when(columns, width*n.lanes(), func() {
				for _, height := range heights {
					n.consume(rows, height, func() { block(height, width) })
				}
			})
		}
		if n.format == single {
			panel(2, 6, 4, 3, 2, 1)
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
	n.eitherFormat("gemv", []string{"y", "a", "x", "m", "n"}, func() {
		parts := padding / n.lanes()
		n.consume(rows, 4, func() {
			for _, row := range cursors {
				n.emit("MOVD %s, %s", a, row)
				n.emit("ADD %s, %s", n.values(columns), a)
			}
			for sum := range 4 * parts {
				n.zero(sum)
			}
			n.emit("MOVD %s, %s", x, cursor)
			n.emit("MOVD %s, %s", columns, left)
			n.consume(left, padding, func() {
				n.loadRow(xValues, parts, cursor)
				for i, row := range cursors {
					n.loadRow(aValues, parts, row)
					for j := range parts {
						n.addProduct(parts*i+j, aValues+j, xValues+j)
					}
				}
				n.advance(parts*neonBytes, append(cursors, cursor)...)
			})
			n.storePartialSums(y)
			n.advance(4*n.size, y)
		})
	})
}

// storePartialSums adds up and stores the sums of gemv's four rows.
func (n *neon) storePartialSums(y string) {
	if n.format == single {
		for sum := 0; sum < 8; sum += 2 {
			n.add(sum, sum, sum+1)
		}
		n.addPairs(0, 0, 2)
		n.addPairs(4, 4, 6)
		n.addPairs(0, 0, 4)
		n.store(y, 0)
		return
	}
	for sum := 0; sum < 16; sum += 4 {
		n.add(sum, sum, sum+2)
		n.add(sum+1, sum+1, sum+3)
		n.addPairs(sum, sum, sum+1)
	}
	n.addPairs(0, 0, 4)
	n.addPairs(1, 8, 12)
	n.storeRow(y, 0, 2)
}
