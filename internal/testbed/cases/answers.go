package cases

import "math"

func constant(u float64) func(t, x float64) float64 {
	return func(_, _ float64) float64 { return u }
}

func movingJump(left, right, at, speed float64) func(t, x float64) float64 {
	return func(t, x float64) float64 {
		if x < at+speed*t {
			return left
		}
		return right
	}
}

// selfSimilar returns the solution that depends on the ray x/t alone.
func selfSimilar(profile func(ray float64) float64) func(t, x float64) float64 {
	return func(t, x float64) float64 {
		if t == 0 {
			return profile(math.Copysign(math.Inf(1), x))
		}
		return profile(x / t)
	}
}

// cubicShockAndFan solves the jump from 1 to -1 under the flux u³/3.
func cubicShockAndFan(ray float64) float64 {
	if ray < 0.25 {
		return 1
	}
	return -math.Sqrt(min(ray, 1))
}

// waterFlood solves the jump from 1 to 0 under Buckley–Leverett's flux with
// M = 1/2: a fan down to 1/√3, then a shock.
func waterFlood(ray float64) float64 {
	root3 := math.Sqrt(3)
	if ray > (1+root3)/2 {
		return 0
	}
	return bisect(1/root3, 1, func(u float64) bool {
		denominator := u*u + (1-u)*(1-u)/2
		return u*(1-u)/(denominator*denominator) > ray
	})
}

// breakingSine solves Burgers' equation from 0.5 + sin 2πx. In the frame that
// moves at 0.5 the solution is odd about a shock standing at 1/2, so the
// Lax–Oleinik minimiser is the foot of the one characteristic that arrives from
// the same side of that shock.
func breakingSine(t, x float64) float64 {
	s, side := fraction(x-t/2), 1.0
	if s > 0.5 {
		s, side = 1-s, -1
	}
	foot := bisect(0, 0.5, func(y float64) bool { return y+t*math.Sin(2*math.Pi*y) < s })
	return 0.5 + side*math.Sin(2*math.Pi*foot)
}

// bisect returns the point of [lo, hi] at which below stops being true.
func bisect(lo, hi float64, below func(float64) bool) float64 {
	for range 60 {
		if mid := (lo + hi) / 2; below(mid) {
			lo = mid
		} else {
			hi = mid
		}
	}
	return (lo + hi) / 2
}

func fraction(x float64) float64 { return x - math.Floor(x) }
