package system

import (
	"slices"

	"github.com/stackpinn/stackpinn/law"
)

// Structure is what a law knows of how it depends on the time and the position.
// The zero value promises nothing, and is always right.
type Structure struct {
	// Uniform says that the flux depends on neither t nor x.
	Uniform bool
	// Flux and Source hold the places at which each may jump or bend. They keep a
	// solver from passing over a narrow or brief feature.
	Flux, Source Breaks
}

// Breaks are rising times and fixed positions.
type Breaks struct{ T, X []float64 }

// Structured is implemented by a Law that knows its [Structure].
type Structured interface {
	// Structure may list breaks outside the domain.
	Structure(d law.Domain) Structure
}

// Structure returns that of the law, with only the breaks inside the domain.
func (p Problem) Structure() Structure {
	l, ok := p.Law.(Structured)
	if !ok {
		return Structure{}
	}
	s := l.Structure(p.Domain)
	s.Flux, s.Source = s.Flux.inside(p.Domain), s.Source.inside(p.Domain)
	return s
}

// All returns the breaks of the flux and of the source together.
func (s Structure) All() Breaks { return s.Flux.with(s.Source) }

func (b Breaks) with(other Breaks) Breaks {
	return Breaks{T: union(b.T, other.T), X: union(b.X, other.X)}
}

func (b Breaks) inside(d law.Domain) Breaks {
	return Breaks{
		T: law.Piecewise{Breaks: b.T}.BreaksIn(d.T),
		X: law.Piecewise{Breaks: b.X}.BreaksIn(d.X),
	}
}

func union(a, b []float64) []float64 {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
