// Package dual provides hyper-dual numbers, which carry exact first and second
// derivatives through ordinary arithmetic, and the jet built on them.
//
// A hyper-dual number is a + b ε₁ + c ε₂ + d ε₁ε₂ with ε₁² = ε₂² = 0, so that
//
//	f(x + ε₁ + ε₂) = f(x) + f′(x) ε₁ + f′(x) ε₂ + f″(x) ε₁ε₂
//
// holds with no truncation error (Fike and Alonso, AIAA 2011-886). Putting ε₁
// on one argument and ε₂ on another gives their mixed derivative instead.
package dual

// Number is the hyper-dual number Real + E1 ε₁ + E2 ε₂ + E12 ε₁ε₂.
type Number struct{ Real, E1, E2, E12 float64 }

// Const returns v with no derivatives.
func Const(v float64) Number { return Number{Real: v} }

// Var returns v as the variable of differentiation: f(Var(v)) holds f′(v) in
// E1 and E2, and f″(v) in E12.
func Var(v float64) Number { return Number{Real: v, E1: 1, E2: 1} }

// Add returns a + b.
func Add(a, b Number) Number {
	return Number{a.Real + b.Real, a.E1 + b.E1, a.E2 + b.E2, a.E12 + b.E12}
}

// Sub returns a - b.
func Sub(a, b Number) Number {
	return Number{a.Real - b.Real, a.E1 - b.E1, a.E2 - b.E2, a.E12 - b.E12}
}

// Neg returns -a.
func Neg(a Number) Number { return Number{-a.Real, -a.E1, -a.E2, -a.E12} }

// Scale returns f·a.
func Scale(f float64, a Number) Number {
	return Number{f * a.Real, f * a.E1, f * a.E2, f * a.E12}
}

// Shift returns c + a.
func Shift(c float64, a Number) Number { return Number{c + a.Real, a.E1, a.E2, a.E12} }

// Mul returns a·b.
func Mul(a, b Number) Number {
	return Number{
		a.Real * b.Real,
		a.Real*b.E1 + a.E1*b.Real,
		a.Real*b.E2 + a.E2*b.Real,
		a.Real*b.E12 + a.E1*b.E2 + a.E2*b.E1 + a.E12*b.Real,
	}
}

// Div returns a/b.
func Div(a, b Number) Number {
	// Solve q·b = a part by part, overwriting a with q. This form is small
	// enough for the compiler to inline.
	a.Real /= b.Real
	a.E1 = (a.E1 - a.Real*b.E1) / b.Real
	a.E2 = (a.E2 - a.Real*b.E2) / b.Real
	a.E12 = (a.E12 - a.Real*b.E12 - a.E1*b.E2 - a.E2*b.E1) / b.Real
	return a
}

// Inv returns 1/a.
func Inv(a Number) Number {
	r := 1 / a.Real
	slope := -r * r
	return Number{r, slope * a.E1, slope * a.E2, slope * (a.E12 - 2*r*a.E1*a.E2)}
}
