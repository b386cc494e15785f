package main

import (
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The registers of sincos. The first four hold the leading fields of kernel.sincosConstants.
const (
	regInversePi = iota
	regRounder
	regPi
	regRest
	regAngle
	regSign
	regSquare
	regSum
	regTerm
)

// seriesAt returns the offset of a term in kernel.sincosConstants, of the sine's series or of the cosine's.
func (f format) seriesAt(series, term int) int { return f.size * (regAngle + 12*series + term) }

func (f format) seriesTerms() int { return f.polyTerms + 1 }

func (s isa) sincos() {
	results := []reg.Register{argument("sin"), argument("cos")}
	x, constants := argument("x"), argument("constants")
	for r := range regAngle {
		s.BROADCAST(at(constants, r*s.size), s.vector(r))
	}
	s.sweep(argument("n"), func(s isa) {
		angle, sign, square := s.vector(regAngle), s.vector(regSign), s.vector(regSquare)
		sum, term := s.vector(regSum), s.vector(regTerm)
		s.MOVU(at(x, 0), angle)
		s.MOVA(s.vector(regRounder), sign)
		s.FMADD231(angle, s.vector(regInversePi), sign)
		s.SUB(s.vector(regRounder), sign, square)
		s.SHIFT(U8(8*s.size-1), sign, sign)
		s.FNMADD231(square, s.vector(regPi), angle)
		s.FNMADD231(square, s.vector(regRest), angle)
		s.MUL(angle, angle, square)
		for series, result := range results {
			s.BROADCAST(at(constants, s.seriesAt(series, 0)), sum)
			for k := 1; k < s.seriesTerms(); k++ {
				s.BROADCAST(at(constants, s.seriesAt(series, k)), term)
				s.FMADD213(term, square, sum)
			}
			if series == 0 {
				s.MUL(angle, sum, sum)
			}
			s.XOR(sign, sum, sum)
			s.MOVU(sum, at(result, 0))
		}
		advance(s.bytes, x, results[0], results[1])
	})
}

func (n *neon) sincos() {
	const x, constants, count, cursor = "R2", "R3", "R4", "R6"
	results := []string{"R0", "R1"}
	n.eitherFormat("sincos", []string{"sin", "cos", "x", "constants", "n"}, func() {
		n.emit("MOVD %s, %s", constants, cursor)
		for r := range regAngle {
			n.broadcastNext(r, cursor)
		}
		n.consume(count, n.lanes(), func() {
			n.load(regAngle, x)
			n.move(regSign, regRounder)
			n.addProduct(regSign, regAngle, regInversePi)
			n.sub(regSquare, regSign, regRounder)
			n.emit("VSHL $%d, %[2]s, %[2]s", 8*n.size-1, n.vector(regSign))
			n.subProduct(regAngle, regSquare, regPi)
			n.subProduct(regAngle, regSquare, regRest)
			n.mul(regSquare, regAngle, regAngle)
			for series, result := range results {
				sum, next := regSum, regTerm // Horner's rule alternates between the two
				n.emit("ADD $%d, %s, %s", n.seriesAt(series, 0), constants, cursor)
				n.broadcastNext(sum, cursor)
				for range n.seriesTerms() - 1 {
					n.broadcastNext(next, cursor)
					n.addProduct(next, sum, regSquare)
					sum, next = next, sum
				}
				if series == 0 {
					n.mul(sum, sum, regAngle)
				}
				n.emit("VEOR V%d.B16, V%[2]d.B16, V%[2]d.B16", regSign, sum)
				n.store(result, sum)
			}
			n.advance(neonBytes, x, results[0], results[1])
		})
	})
}
