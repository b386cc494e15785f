package dual

import "math"

// Chain returns g(a), given the value, slope and curvature of g at a.Real.
func Chain(a Number, value, slope, curvature float64) Number {
	return Number{value, slope * a.E1, slope * a.E2, slope*a.E12 + curvature*a.E1*a.E2}
}

// singularChain is Chain for a g whose derivatives may be infinite. The parts
// that a lacks stay zero, so the root of a constant zero is still a constant.
func singularChain(a Number, value, slope, curvature float64) Number {
	times := func(derivative, part float64) float64 {
		if part == 0 {
			return 0
		}
		return derivative * part
	}
	return Number{value, times(slope, a.E1), times(slope, a.E2), times(slope, a.E12) + times(curvature, a.E1*a.E2)}
}

// Sqrt returns the square root of a.
func Sqrt(a Number) Number {
	root := math.Sqrt(a.Real)
	slope := 0.5 / root
	return singularChain(a, root, slope, -0.5*slope/a.Real)
}

// PowReal returns a to the power p. A negative a needs a whole p.
func PowReal(a Number, p float64) Number {
	switch p {
	case 0:
		return Const(1)
	case 1:
		return a
	case 2:
		return Mul(a, a)
	case 3:
		return Mul(a, Mul(a, a))
	}
	return singularChain(a, math.Pow(a.Real, p), p*math.Pow(a.Real, p-1), p*(p-1)*math.Pow(a.Real, p-2))
}

// Pow returns a to the power p. A negative a needs a whole, constant p.
func Pow(a, p Number) Number {
	fixed := PowReal(a, p.Real)
	if p == Const(p.Real) || a.Real == 0 && p.Real > 0 {
		return fixed // The exponent does not vary, or varies to no effect.
	}
	return Mul(fixed, Exp(Mul(Shift(-p.Real, p), Log(a))))
}

// Exp returns e to the power a.
func Exp(a Number) Number {
	e := math.Exp(a.Real)
	return Chain(a, e, e, e)
}

// Log returns the natural logarithm of a.
func Log(a Number) Number {
	r := 1 / a.Real
	return singularChain(a, math.Log(a.Real), r, -r*r)
}

// Sin returns the sine of a.
func Sin(a Number) Number {
	sin, cos := math.Sincos(a.Real)
	return Chain(a, sin, cos, -sin)
}

// Cos returns the cosine of a.
func Cos(a Number) Number {
	sin, cos := math.Sincos(a.Real)
	return Chain(a, cos, -sin, -cos)
}

// Tanh returns the hyperbolic tangent of a.
func Tanh(a Number) Number {
	h := math.Tanh(a.Real)
	slope := 1 - h*h
	return Chain(a, h, slope, -2*h*slope)
}

// Atan returns the arctangent of a.
func Atan(a Number) Number {
	slope := 1 / (1 + a.Real*a.Real)
	return Chain(a, math.Atan(a.Real), slope, -2*a.Real*slope*slope)
}

// Erf returns the error function of a.
func Erf(a Number) Number {
	slope := 2 / math.SqrtPi * math.Exp(-a.Real*a.Real)
	return Chain(a, math.Erf(a.Real), slope, -2*a.Real*slope)
}

// HuberRoot returns the number of a's sign whose square is the pseudo-Huber loss
// 2δ²(√(1 + a²/δ²) - 1), which is a² well below the threshold δ and grows as
// 2δ|a| beyond it (Charbonnier et al., 1994). It makes a residual robust.
func HuberRoot(a Number, threshold float64) Number {
	z := a.Real / threshold
	root := math.Sqrt(1 + z*z)
	shrink := math.Sqrt(2 / (1 + root))
	slope := 1 / (root * shrink)
	return Chain(a, a.Real*shrink, slope, -slope*z*(2+root)/(2*threshold*root*root*(1+root)))
}

// Abs returns |a|. At zero it has the derivatives of a.
func Abs(a Number) Number {
	if a.Real < 0 {
		return Neg(a)
	}
	return a
}

// Min returns the number with the lesser real part: a on a tie, and a NaN if
// either is one.
func Min(a, b Number) Number {
	if b.Real < a.Real || math.IsNaN(b.Real) {
		return b
	}
	return a
}

// Max returns the number with the greater real part: a on a tie, and a NaN if
// either is one.
func Max(a, b Number) Number {
	if b.Real > a.Real || math.IsNaN(b.Real) {
		return b
	}
	return a
}
