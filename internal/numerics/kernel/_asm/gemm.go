package main

import (
	"maps"
	"slices"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Offsets of the fields of kernel.product.
const (
	fieldC = 8 * iota
	fieldStart
	fieldA
	fieldB
	fieldCStride
	fieldStartStride
	fieldARow
	fieldAColumn
	fieldBStride
	fieldM
	fieldK
)

// gemm computes one panel of columns, in blocks of as many rows as fit the
// registers and then in lower ones.
func (s isa) gemm() {
	p, columns := argument("product"), argument("columns")
	for _, width := range slices.Sorted(maps.Keys(s.heights)) {
		for n := width * s.lanes; n > (width-1)*s.lanes && n >= padding; n -= padding {
			when(columns, n, func() {
				panel := panel{isa: s, product: p, width: width, columns: n}
				panel.emit()
			})
		}
	}
}

type panel struct {
	isa
	width, columns                          int // in vectors, the last of which may be half, and in values
	product, c, start, a                    reg.Register
	aRow, threeRows, aColumn, bStride, left reg.Register
}

func (p *panel) field(offset int) Mem { return at(p.product, offset) }

func (p *panel) emit() {
	p.c, p.start, p.a = clone(p.field(fieldC)), clone(p.field(fieldStart)), clone(p.field(fieldA))
	p.aRow, p.aColumn, p.bStride = clone(p.field(fieldARow)), clone(p.field(fieldAColumn)), clone(p.field(fieldBStride))
	p.threeRows = GP64()
	LEAQ(Mem{Base: p.aRow, Index: p.aRow, Scale: 2}, p.threeRows)
	p.left = clone(p.field(fieldM))
	tallest := p.heights[p.width]
	if tallest > 4 {
		p.tallBlocks(tallest)
	}
	for height := min(tallest, 4); height > 0; height-- {
		consume(p.left, height, func() { p.block(height) })
	}
}

// tallBlocks takes blocks of more than four rows, which need fewer loads for
// each product. It stops where blocks of four would end evenly and its own could
// not, since a low last block leaves the multipliers waiting.
func (p *panel) tallBlocks(height int) {
	loop, done := newLabel("tall"), newLabel("done")
	Label(loop)
	CMPQ(p.left, U32(height))
	JL(LabelRef(done))
	for rows := 8; rows <= 16; rows += 4 {
		if !endsEvenly(rows, height) {
			CMPQ(p.left, U32(rows))
			JE(LabelRef(done))
		}
	}
	p.block(height)
	SUBQ(U32(height), p.left)
	JMP(LabelRef(loop))
	Label(done)
}

// endsEvenly reports whether some blocks of the height leave a multiple of four rows.
func endsEvenly(rows, height int) bool {
	for rows -= height; rows >= 0; rows -= height {
		if rows%4 == 0 {
			return true
		}
	}
	return false
}

// register returns register i at the length of the panel's vector j.
func (p *panel) register(i, j int) reg.Register {
	return sized(i, p.size*min(p.lanes, p.columns-j*p.lanes))
}

func (p *panel) sum(i, j int) reg.Register { return p.register(i*p.width+j, j) }

// block holds height×width sums in registers while k runs.
func (p *panel) block(height int) {
	for i := range height {
		for j := range p.width {
			p.MOVU(at(p.start, j*p.bytes), p.sum(i, j))
		}
		ADDQ(p.field(fieldStartStride), p.start)
	}
	// One pointer reaches five rows of A, and two reach eight.
	groups := []reg.Register{clone(p.a)}
	if height > 5 {
		groups = append(groups, GP64())
		LEAQ(Mem{Base: p.a, Index: p.aRow, Scale: 4}, groups[1])
	}
	b, k := clone(p.field(fieldB)), clone(p.field(fieldK))
	loop := newLabel("product")
	Label(loop)
	p.multiply(height, b, func(i int) Mem {
		if i == 4 {
			return Mem{Base: groups[0], Index: p.aRow, Scale: 4}
		}
		return fourRows(groups[i/4], p.aRow, p.threeRows)[i%4]
	})
	for _, base := range groups {
		ADDQ(p.aColumn, base)
	}
	ADDQ(p.bStride, b)
	DECQ(k)
	JNZ(LabelRef(loop))
	for i := range height {
		for j := range p.width {
			p.MOVU(p.sum(i, j), at(p.c, j*p.bytes))
		}
		ADDQ(p.field(fieldCStride), p.c)
		ADDQ(p.aRow, p.a)
	}
}

// multiply adds the outer product of a column of A and a row of B to the sums.
// If that row fits the spare registers it is held there and A's values pass by;
// otherwise the roles are swapped.
func (p *panel) multiply(height int, b reg.Register, a func(i int) Mem) {
	spare := func(i, j int) reg.Register { return p.register(height*p.width+i, j) }
	if (height+1)*p.width < p.registers {
		for j := range p.width {
			p.MOVU(at(b, j*p.bytes), spare(j, j))
		}
		for i := range height {
			p.BROADCAST(a(i), spare(p.width, 0))
			for j := range p.width {
				p.FMADD231(spare(j, j), spare(p.width, j), p.sum(i, j))
			}
		}
		return
	}
	for i := range height {
		p.BROADCAST(a(i), spare(i, 0))
	}
	for j := range p.width {
		p.MOVU(at(b, j*p.bytes), spare(height, j))
		for i := range height {
			p.FMADD231(spare(height, j), spare(i, j), p.sum(i, j))
		}
	}
}

// fourRows returns the addresses of four rows that lie stride bytes apart.
func fourRows(base, stride, threeStrides reg.Register) [4]Mem {
	return [4]Mem{
		{Base: base},
		{Base: base, Index: stride, Scale: 1},
		{Base: base, Index: stride, Scale: 2},
		{Base: base, Index: threeStrides, Scale: 1},
	}
}

// gemv takes four rows at a time. Each row has eight partial sums under either
// instruction set, so that both give the same bits.
func (s isa) gemv() {
	s = s.narrowed()
	y, a, x, m, n := argument("y"), argument("a"), argument("x"), argument("m"), argument("n")
	stride, threeRows := clone(n), GP64()
	SHLQ(U8(s.log2Size), stride)
	LEAQ(Mem{Base: stride, Index: stride, Scale: 2}, threeRows)
	parts := padding / s.lanes
	consume(m, 4, func() {
		for i := range 4 * parts {
			s.XOR(s.vector(i), s.vector(i), s.vector(i))
		}
		cursor, left := clone(x), clone(n)
		consume(left, padding, func() {
			for part := range parts {
				s.MOVU(at(cursor, 0), s.vector(8))
				for i, row := range fourRows(a, stride, threeRows) {
					s.FMADD231(row, s.vector(8), s.vector(4*part+i))
				}
				advance(s.bytes, a, cursor)
			}
		})
		ADDQ(threeRows, a)
		s.MOVU(s.addPartialSums(), at(y, 0))
		advance(4*s.size, y)
	})
}

// addPartialSums leaves the sums of gemv's four rows in one register.
func (s isa) addPartialSums() reg.Register {
	if s.format == single {
		VHADDPS(reg.Y1, reg.Y0, reg.Y0)
		VHADDPS(reg.Y3, reg.Y2, reg.Y2)
		VHADDPS(reg.Y2, reg.Y0, reg.Y0)
		VEXTRACTF128(U8(1), reg.Y0, reg.X1)
		VADDPS(reg.X1, reg.X0, reg.X0)
		return reg.X0
	}
	for i := range 4 {
		if s.lanes == padding {
			VEXTRACTF64X4(U8(1), s.vector(i), sized(4+i, 32))
		}
		VADDPD(sized(4+i, 32), sized(i, 32), sized(i, 32))
	}
	VHADDPD(reg.Y1, reg.Y0, reg.Y0)
	VHADDPD(reg.Y3, reg.Y2, reg.Y2)
	VPERM2F128(U8(0x21), reg.Y2, reg.Y0, reg.Y1)
	VBLENDPD(U8(0b1100), reg.Y2, reg.Y0, reg.Y0)
	VADDPD(reg.Y1, reg.Y0, reg.Y0)
	return reg.Y0
}
