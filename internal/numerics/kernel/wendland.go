package kernel

import "math"

// A Wendland is the covariance of kriging between a centre (T, X) and a point (t, x):
//
//	k = Variance (1 + r) (1 - r/8)⁸ up to r = 8, and zero beyond,
//	r² = a² + b²,  a = (T - t - Pace (X - x)) PerTime,  b = (X - x) PerLength.
type Wendland struct{ T, X, Pace, PerTime, PerLength, Variance float64 }

// WendlandSums are weighted sums over points: of k, and of -k′(r)/r times each product of a and b.
type WendlandSums struct{ Value, A, B, AA, AB, BB float64 }

// at returns the two terms of r, k over its variance, and (1 - r/8)⁷.
func (k *Wendland) at(t, x float64) (a, b, value, seventh float64) {
	dx := k.X - x
	a, b = (k.T-t-k.Pace*dx)*k.PerTime, dx*k.PerLength
	r := math.Sqrt(a*a + b*b)
	if r >= 8 {
		return a, b, 0, 0
	}
	u := 1 - r/8
	u2 := u * u
	seventh = (u2 * u2) * (u2 * u)
	return a, b, seventh * (u * (1 + r)), seventh
}

func (k *Wendland) parameters() [6]lanes {
	return [6]lanes{
		broadcast(k.T), broadcast(k.X), broadcast(k.Pace),
		broadcast(k.PerTime), broadcast(k.PerLength), broadcast(k.Variance),
	}
}

// AddTo adds k at each point to dst.
func (k *Wendland) AddTo(dst, t, x []float64) {
	t, x = t[:len(dst)], x[:len(dst)]
	done := vectorized(len(dst))
	if done > 0 {
		parameters := k.parameters()
		wendlandAddAVX2(&dst[0], &t[0], &x[0], done, &parameters[0][0])
	}
	for j := done; j < len(dst); j++ {
		_, _, value, _ := k.at(t[j], x[j])
		dst[j] += k.Variance * value
	}
}

// Sums returns those over the points, with the given weights.
func (k *Wendland) Sums(weights, t, x []float64) WendlandSums {
	t, x = t[:len(weights)], x[:len(weights)]
	var s WendlandSums
	done := vectorized(len(weights))
	if done > 0 {
		v := k.parameters()
		wendlandSumsAVX2(&weights[0], &t[0], &x[0], done, &v[0][0])
		s = WendlandSums{v[0].sum(), v[1].sum(), v[2].sum(), v[3].sum(), v[4].sum(), v[5].sum()}
	}
	for j := done; j < len(weights); j++ {
		a, b, value, seventh := k.at(t[j], x[j])
		slope := seventh * weights[j]
		s.Value += value * weights[j]
		s.A += slope * a
		s.B += slope * b
		s.AA += slope * a * a
		s.AB += slope * a * b
		s.BB += slope * b * b
	}
	decay := 1.125 * k.Variance // -k′(r)/r over (1 - r/8)⁷
	return WendlandSums{k.Variance * s.Value, decay * s.A, decay * s.B, decay * s.AA, decay * s.AB, decay * s.BB}
}

func (l *lanes) sum() float64 { return (l[0] + l[1]) + (l[2] + l[3]) }
