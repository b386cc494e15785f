package godunov

import (
	"math"

	"github.com/stackpinn/stackpinn/system"
)

// plainFaces serves a scalar flux that varies. On most faces that is smooth in x, and the states are
// close and move the same way. Whole rows then give the flux, and only the rest need a search.
type plainFaces struct {
	before, after           system.RowFunc // at the centres on the two sides of each face
	lower, upper            system.RowFunc // at the two faces of each cell
	leftSpeeds, rightSpeeds rows
	values, inCells         rows // two of each length, to work in
	others                  []int
}

func newPlainFaces(s *scheme) *plainFaces {
	centres, faces := newRows(1, s.n+2), make([]float64, s.n+1)
	copy(centres[0][1:], s.centres)
	s.wrap(centres)
	for j := range faces {
		faces[j] = s.insideFace(j)
	}
	return &plainFaces{
		before: s.law.FluxRows(centres[0][:s.n+1]), after: s.law.FluxRows(centres[0][1:]),
		lower: s.law.FluxRows(faces[:s.n]), upper: s.law.FluxRows(faces[1:]),
		leftSpeeds: newRows(1, s.n+1), rightSpeeds: newRows(1, s.n+1), values: newRows(2, s.n+1),
		inCells: newRows(2, s.n),
	}
}

// straight reports whether a flux changes alike over the two halves of a cell, as one that jumps does not.
func straight(before, middle, after float64) bool {
	return math.Abs(after-2*middle+before) <= math.Abs(after-before)/2+1e-9*math.Abs(middle)
}

// fill sets the fluxes on the plain faces and their top speed, and returns the rising others.
func (p *plainFaces) fill(f *exactFlux, t float64) (others []int) {
	if p == nil {
		return nil
	}
	f.onFaces(f.leftFluxes, p.leftSpeeds, f.left, t)
	f.onFaces(f.rightFluxes, p.rightSpeeds, f.right, t)
	p.others = p.others[:0]
	for _, side := range [...]struct{ states, fluxes rows }{{f.left, f.leftFluxes}, {f.right, f.rightFluxes}} {
		p.before(p.values[:1], nil, side.states, t)
		p.after(p.values[1:], nil, side.states, t)
		for j, flux := range side.fluxes[0] {
			if !straight(p.values[0][j], flux, p.values[1][j]) {
				p.leftSpeeds[0][j] = math.NaN()
			}
		}
	}
	near := f.curves.scale / curvePieces
	for j, left := range p.leftSpeeds[0] {
		right := p.rightSpeeds[0][j]
		flux, speed := f.leftFluxes[0][j], max(math.Abs(left), math.Abs(right))
		if left+right < 0 {
			flux = f.rightFluxes[0][j]
		}
		plain := left*right > 0 && math.Abs(f.right[0][j]-f.left[0][j]) <= near || f.right[0][j] == f.left[0][j]
		if !plain || j == 0 || j == f.n || !(math.Abs(flux)+speed <= math.MaxFloat64) {
			p.others = append(p.others, j)
			continue
		}
		f.faces[0][j], f.junctions[j] = flux, false
		if speed > f.speed {
			f.speed = speed
		}
	}
	return p.others
}

// addChangeInX adds to the middles what the flux's own change across each cell does, in the
// time that is ratio times the cell's width. A jump is left to its junction.
func (p *plainFaces) addChangeInX(f *exactFlux, middles []float64, t, ratio float64) {
	p.lower(p.inCells[:1], nil, f.cells, t)
	p.upper(p.inCells[1:], nil, f.cells, t)
	for j, central := range f.centralFluxes[0] {
		change := p.inCells[1][j] - p.inCells[0][j]
		if !straight(p.inCells[0][j], central, p.inCells[1][j]) {
			change = f.dx * f.curves.curve(t, f.centres[j]).at(f.cells[0][j]).inX
		}
		if !math.IsNaN(change) {
			middles[j] -= ratio * change
		}
	}
}
