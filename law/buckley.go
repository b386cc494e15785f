package law

import "github.com/stackpinn/stackpinn/dual"

// BuckleyLeverett is the non-convex flux u² / (u² + M(1 - u)²) of two fluids in
// a porous medium, where u is the saturation of one of them.
type BuckleyLeverett struct {
	MobilityRatio float64 // M
}

// Eval returns the flux at saturation u.
func (BuckleyLeverett) Eval(u dual.Number, params []dual.Number) dual.Number {
	rest := dual.Shift(1, dual.Neg(u))
	square := dual.Mul(u, u)
	return dual.Div(square, dual.Add(square, dual.Mul(params[0], dual.Mul(rest, rest))))
}

// Params returns mobility_ratio.
func (b BuckleyLeverett) Params() []Param {
	return []Param{{Name: "mobility_ratio", Value: b.MobilityRatio, Positive: true}}
}

// Bounds returns 0 and 1.
func (BuckleyLeverett) Bounds([]float64) (lo, hi float64) { return 0, 1 }

// Rows makes the flux [Rowwise].
func (BuckleyLeverett) Rows(_ []float64, params []dual.Number) RowFunc {
	ratio := params[0].Real
	return RowsOf(func(u float64) (f, speed float64) {
		inverse := 1 / (u*u + ratio*(1-u)*(1-u))
		return u * u * inverse, 2 * ratio * u * (1 - u) * inverse * inverse
	})
}
