package godunov

import (
	"slices"

	"github.com/stackpinn/stackpinn/system"
)

// viscosity holds that on each face.
type viscosity struct {
	scheme  *scheme
	onFaces []float64

	// Where it varies, it is taken at the mean of the states beside a face.
	at     system.RowFunc
	padded rows
	states rows
}

func newViscosity(s *scheme) *viscosity {
	v := &viscosity{scheme: s, onFaces: slices.Repeat([]float64{s.problem.Viscosity}, s.n+1)}
	if s.problem.VaryingViscosity != nil {
		places := make([]float64, s.n+1)
		for j := range places {
			places[j] = s.insideFace(j)
		}
		v.at = system.RowsOf(s.problem.VaryingViscosity, s.m, places, s.law.Params)
		v.padded, v.states = newRows(s.m, s.n+2), newRows(s.m, s.n+1)
	}
	return v
}

// update takes the states half way from the cells to later ones. A viscosity below zero, or not defined, is zero.
func (v *viscosity) update(t float64, later rows) {
	s := v.scheme
	for k, row := range v.padded {
		for j, u := range s.cells[k] {
			row[j+1] = (u + later[k][j]) / 2
		}
	}
	s.wrap(v.padded)
	for k, row := range v.padded {
		for _, e := range s.ends {
			row[e.ghost] += s.padded[k][e.ghost] - s.cells[k][e.cell]
		}
		for j := range v.states[k] {
			v.states[k][j] = (row[j] + row[j+1]) / 2
		}
	}
	for j := 0; j <= s.n && !s.direct; j++ {
		s.law.Primitive(s.scratch[0], column(s.scratch[0], v.states, j))
		setColumn(v.states, j, s.scratch[0])
	}
	v.at(rows{v.onFaces}, nil, v.states, t)
	for j, value := range v.onFaces {
		if !(value > 0) {
			v.onFaces[j] = 0
		}
	}
	if s.domain.Periodic {
		v.onFaces[s.n] = v.onFaces[0]
	}
}

// largestViscosity returns that on any face at present.
func (s *scheme) largestViscosity() float64 {
	if s.problem.Viscosity == 0 {
		return 0
	}
	return slices.Max(s.implicit.viscosity.onFaces)
}
