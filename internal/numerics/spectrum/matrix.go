package spectrum

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// AddProjector adds to dst the projector on the eigenvectors of a whose eigenvalues lie
// in [from, to], times a weight. It takes the rising eigenvalues, and uses Sylvester's formula,
// in which those that are nearly equal count as one.
func (s *Solver) AddProjector(dst, a, values []float64, from, to, weight float64) {
	near := 10 * Rounding * max(-values[0], values[s.m-1])
	distinct := append(s.distinct[:0], values[0])
	for _, v := range values[1:] {
		if v > distinct[len(distinct)-1]+near {
			distinct = append(distinct, v)
		}
	}
	for _, own := range distinct {
		if own < from || own > to {
			continue
		}
		clear(s.power)
		s.addIdentity(s.power, weight)
		for _, other := range distinct {
			if other == own {
				continue
			}
			floats.ScaleTo(s.shifted, 1/(own-other), a)
			s.addIdentity(s.shifted, -other/(own-other))
			s.Multiply(s.spare, s.shifted, s.power)
			s.power, s.spare = s.spare, s.power
		}
		floats.Add(dst, s.power)
	}
}

// Multiply sets dst to the product of a with a matrix or a vector b. It must overlap neither.
func (s *Solver) Multiply(dst, a, b []float64) {
	columns := len(b) / s.m
	for i := range s.m {
		row := a[i*s.m:][:s.m]
		for j := range columns {
			sum := 0.0
			for k, v := range row {
				sum += v * b[k*columns+j]
			}
			dst[i*columns+j] = sum
		}
	}
}

// Solve replaces b by the solution of a·x = b, and returns the size of the determinant. It spoils a.
func Solve(a, b []float64) (determinant float64) {
	m := len(b)
	determinant = 1
	for k := range m {
		pivot := k
		for i := k + 1; i < m; i++ {
			if math.Abs(a[i*m+k]) > math.Abs(a[pivot*m+k]) {
				pivot = i
			}
		}
		for j := range m {
			a[k*m+j], a[pivot*m+j] = a[pivot*m+j], a[k*m+j]
		}
		b[k], b[pivot] = b[pivot], b[k]
		determinant *= math.Abs(a[k*m+k])
		for i := range m {
			if i != k {
				factor := a[i*m+k] / a[k*m+k]
				floats.AddScaled(a[i*m:][:m], -factor, a[k*m:][:m])
				b[i] -= factor * b[k]
			}
		}
	}
	for k := range b {
		b[k] /= a[k*m+k]
	}
	return determinant
}

func (s *Solver) trace(a []float64) (sum float64) {
	for i := range s.m {
		sum += a[i*(s.m+1)]
	}
	return sum
}

func (s *Solver) addIdentity(a []float64, weight float64) {
	for i := range s.m {
		a[i*(s.m+1)] += weight
	}
}
