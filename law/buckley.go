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
