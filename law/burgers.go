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

// Rows makes the flux [Rowwise].
func (Burgers) Rows([]float64, []dual.Number) RowFunc {
	return RowsOf(func(u float64) (f, speed float64) { return u * u / 2, u })
}
