package system

import (
	"errors"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
)

// Custom is a system given by functions. Its components are its conserved
// variables, and its wave speeds are found from the flux.
type Custom struct {
	Variables  []Component
	F, S       Func // the flux, and the source or nil
	Parameters []law.Param

	// Uniform promises that F depends on neither t nor x, which saves work.
	Uniform bool
	// BreaksT and BreaksX are the rising times and positions at which F or S is known to
	// jump or bend. They are optional, and keep a solver from passing over a feature.
	BreaksT, BreaksX []float64
}

// Components returns Variables.
func (c *Custom) Components() []Component { return c.Variables }

// Params returns Parameters.
func (c *Custom) Params() []law.Param { return c.Parameters }

// Flux calls F.
func (c *Custom) Flux(f, u []dual.Number, t, x dual.Number, params []dual.Number) {
	c.F(f, u, t, x, params)
}

// Source returns S.
func (c *Custom) Source() Func { return c.S }

// Conserved copies w to u.
func (*Custom) Conserved(u, w, _ []dual.Number) { copy(u, w) }

// Primitive copies u to w.
func (*Custom) Primitive(w, u, _ []dual.Number) { copy(w, u) }

// Structure returns what Uniform and the breaks say.
func (c *Custom) Structure(law.Domain) Structure {
	breaks := Breaks{T: c.BreaksT, X: c.BreaksX}
	if c.Uniform {
		return Structure{Uniform: true, Source: breaks}
	}
	return Structure{Flux: breaks, Source: breaks}
}

// Validate reports a missing flux, and breaks that do not rise.
func (c *Custom) Validate() error {
	switch {
	case c.F == nil:
		return errors.New("the system has no flux; set F")
	case !slices.IsSorted(c.BreaksT) || !slices.IsSorted(c.BreaksX):
		return errors.New("the system's breaks do not rise; list them in rising order")
	}
	return nil
}
