package system

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// This file lists what a Law may be able to do besides. A solver asks for an
// ability, and never for a law's name or type. Each function here serves any law.

// Hyperbolic is implemented by a Law that has its wave speeds in closed form.
type Hyperbolic interface {
	// Speeds sets speeds to the rising eigenvalues of ∂F/∂U at the components w. A
	// depth, density or pressure below zero counts as zero.
	Speeds(speeds, w []float64, params []dual.Number)
}

// Restricted is implemented by a Law that forbids more than negative values of its
// positive components.
type Restricted interface {
	// Forbids returns the index of a component that w may not have, and why, or an
	// empty reason. A component that is NaN is not known, and may be anything.
	Forbids(w []float64, params []dual.Number) (component int, reason string)
	// Clip moves components that are not negative to the nearest that it allows.
	Clip(w []float64, params []dual.Number)
}

// Clip moves the components w to the nearest that l allows. It leaves a NaN as it is.
func Clip(l Law, w []float64, params []dual.Number) {
	for k, c := range l.Components() {
		if c.Positive && w[k] < 0 {
			w[k] = 0
		}
	}
	if l, ok := l.(Restricted); ok {
		l.Clip(w, params)
	}
}

// Singular is implemented by a Law that divides by its first conserved variable, a
// depth or a density. Where that is zero or less, it takes the quotient to be zero.
type Singular interface {
	// WithFloor returns the same law, exact where the divisor is above floor. Below,
	// the divisor bends smoothly toward half of floor, so that the flux, the source
	// and the components are finite and smooth at any state.
	WithFloor(floor float64) Law
}

// WithFloor returns l with a floor if it is [Singular], and else l itself.
func WithFloor(l Law, floor float64) Law {
	if l, ok := l.(Singular); ok {
		return l.WithFloor(floor)
	}
	return l
}

// Bedded is implemented by a Law of a depth h and a discharge q, in that order, whose
// flux is (q, q²/h + g h²/2), and whose source holds the force -g h b′(x) of a bed.
type Bedded interface {
	// Level reports whether no bed is given, so that b is zero.
	Level() bool
	// Elevation returns b(x).
	Elevation(x float64) float64
	// Slope returns b′(x). At a jump or a bend it is that of the gentler side.
	Slope(x float64) float64
	// GravityAt returns g.
	GravityAt(params []dual.Number) dual.Number
	// Breadth returns the width of the channel, or nil if that is 1.
	Breadth() law.Condition
	// LevelSource returns the source without the terms in the slopes of the bed and the width, or nil if none is left.
	LevelSource() Func
}

// Typified is implemented by a Law whose parameters tell the size of its states.
type Typified interface {
	// Typical sets w to components that the law allows, of a usual size.
	Typical(w []float64, params []dual.Number)
}

// Typical returns components that l allows, to stand in for those of which nothing
// is known. Unless l is [Typified], they are 1 if positive and else 0.
func Typical(l Law, params []dual.Number) []float64 {
	w := make([]float64, len(l.Components()))
	for k, c := range l.Components() {
		if c.Positive {
			w[k] = 1
		}
	}
	if l, ok := l.(Typified); ok {
		l.Typical(w, params)
	}
	return w
}

// Stopping is implemented by a Law whose walls are no mirrors.
type Stopping interface {
	// OnWall sets the components that a wall fixes, and leaves the others. Inward is
	// as in [Side].
	OnWall(w []float64, inward float64)
}

// OnWall returns the components on a wall, with NaN for those that it leaves free.
// Unless l is [Stopping], the odd ones are zero. Inward is as in [Side]. If all are
// free, as for a scalar law, a wall says only that nothing flows through it.
func OnWall(l Law, inward float64) []float64 {
	w := make([]float64, len(l.Components()))
	for k, c := range l.Components() {
		if !c.Odd {
			w[k] = math.NaN()
		}
	}
	if l, ok := l.(Stopping); ok {
		l.OnWall(w, inward)
	}
	return w
}
