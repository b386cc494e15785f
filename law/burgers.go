package law

import "github.com/stackpinn/stackpinn/dual"

// Burgers is the flux u²/2.
type Burgers struct{}

// Eval returns u²/2.
func (Burgers) Eval(u dual.Number, _ []dual.Number) dual.Number {
	return dual.Scale(0.5, dual.Mul(u, u))
}

// Params returns nil.
func (Burgers) Params() []Param { return nil }
