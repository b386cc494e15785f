// Package spectrum finds the eigenvalues and the projectors of small matrices whose
// eigenvalues should be real. It is made for a call in each cell at each time step,
// where LAPACK's iteration would cost a hundred times the rest.
//
// A matrix is a slice that holds its rows one after another.
package spectrum

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// Rounding is the share of the largest eigenvalue within which two count as equal, and an
// imaginary part as none. Rounding splits a triple eigenvalue by the cube root of the precision.
const Rounding = 1e-4

// A Solver holds the memory for matrices of one size. It is not safe for concurrent use.
type Solver struct {
	m                             int
	matrix, shifted, power, spare []float64
	coefficients, distinct        []float64
}

// New returns a solver for matrices of m rows.
func New(m int) *Solver {
	return &Solver{
		m: m, shifted: make([]float64, m*m), power: make([]float64, m*m), spare: make([]float64, m*m),
		coefficients: make([]float64, m+1), distinct: make([]float64, m), matrix: make([]float64, m*m),
	}
}

// Eigenvalues sets values to the rising real parts of the eigenvalues of a. It reports
// whether the eigenvalues are real and finite.
func (s *Solver) Eigenvalues(values, a []float64) bool {
	var imaginary float64
	switch s.m {
	case 1:
		values[0] = a[0]
	case 2:
		mean, square := Pair(a[0], a[1], a[2], a[3])
		apart := math.Sqrt(max(square, 0))
		values[0], values[1], imaginary = mean-apart, mean+apart, math.Sqrt(max(-square, 0))
	case 3:
		mean, p, q := Triple((*[9]float64)(a))
		imaginary = cubicRoots(values, mean, p, q)
	default:
		imaginary = s.ofMany(values, a)
	}
	radius := max(-values[0], values[s.m-1])
	return imaginary <= Rounding*radius && radius <= math.MaxFloat64
}

// Pair describes the eigenvalues of the matrix with the rows (a, b) and (c, d). They are mean ± √square.
func Pair(a, b, c, d float64) (mean, square float64) {
	half := (a - d) / 2
	return (a + d) / 2, half*half + b*c
}

// Triple describes the eigenvalues of a matrix of three rows. They are mean plus the roots of λ³ - 3pλ - 2q.
func Triple(a *[9]float64) (mean, p, q float64) {
	mean = (a[0] + a[4] + a[8]) * (1.0 / 3)
	d0, d1, d2 := a[0]-mean, a[4]-mean, a[8]-mean
	p = (a[1]*a[3] + a[2]*a[6] + a[5]*a[7] - d0*d1 - d0*d2 - d1*d2) * (1.0 / 3)
	q = (d0*(d1*d2-a[5]*a[7]) - a[1]*(a[3]*d2-a[5]*a[6]) + a[2]*(a[3]*a[7]-d1*a[6])) / 2
	return mean, p, q
}

// cubicRoots sets values to mean plus the real parts of the roots of λ³ - 3pλ - 2q. It
// returns the largest imaginary part.
func cubicRoots(values []float64, mean, p, q float64) (imaginary float64) {
	values[0], values[1], values[2] = kernel.CubicRoots(mean, p, q)
	if !math.IsNaN(values[1]) {
		return 0
	}
	if p == 0 && q == 0 {
		values[0], values[1], values[2] = mean, mean, mean
		return 0
	}
	// By Cardano's formula.
	first := math.Cbrt(q + math.Copysign(math.Sqrt(max(q*q-p*p*p, 0)), q))
	sum := first + p/first
	values[0], values[1], values[2] = mean+min(sum, -sum/2), mean-sum/2, mean+max(sum, -sum/2)
	return math.Sqrt(3) / 2 * math.Abs(first-p/first)
}

// ofMany takes the largest roots off the characteristic polynomial until a cubic is left.
// If any seems not to be real, it asks LAPACK.
func (s *Solver) ofMany(values, a []float64) (imaginary float64) {
	const suspect = 10 * Rounding // as rounding splits a root of order four or five
	mean, c := s.characteristic(a)
	// No real root lies further from the mean (Laguerre, 1880).
	bound := math.Sqrt(-2 * c[2] * float64(s.m-1) / float64(s.m))
	root := bound
	for degree := s.m; degree > 3; degree-- {
		root = largestRoot(c[:degree+1], root, bound)
		values[degree-1] = mean + root
		for i := 1; i < degree; i++ {
			c[i] += root * c[i-1]
		}
		root += suspect * bound
	}
	shift := -c[1] / 3
	p := shift*shift - c[2]/3
	q := -(((shift+c[1])*shift+c[2])*shift + c[3]) / 2
	imaginary = cubicRoots(values, mean+shift, p, q)
	if imaginary <= suspect*bound && !math.IsNaN(root) {
		slices.Sort(values)
		return 0
	}
	var eigen mat.Eigen
	if math.IsNaN(mean+c[2]-c[2]) || !eigen.Factorize(mat.NewDense(s.m, s.m, a), mat.EigenNone) {
		return math.NaN()
	}
	imaginary = 0
	for i, v := range eigen.Values(nil) {
		values[i], imaginary = real(v), max(imaginary, imag(v))
	}
	slices.Sort(values)
	return imaginary
}

// characteristic returns the mean eigenvalue, and the characteristic polynomial of a less
// that mean, highest power first, by the recursion of Faddeev and LeVerrier.
func (s *Solver) characteristic(a []float64) (mean float64, c []float64) {
	m, c := s.m, s.coefficients
	mean = s.trace(a) / float64(m)
	copy(s.shifted, a)
	s.addIdentity(s.shifted, -mean)
	copy(s.power, s.shifted)
	c[0], c[1] = 1, 0
	for k := 2; k <= m; k++ {
		s.addIdentity(s.power, c[k-1])
		s.Multiply(s.spare, s.shifted, s.power)
		s.power, s.spare = s.spare, s.power
		c[k] = -s.trace(s.power) / float64(k)
	}
	return mean, c
}

// largestRoot descends from x by Laguerre's method, for a polynomial whose roots are real
// and of at most the given size. It returns NaN if it finds none.
func largestRoot(c []float64, x, size float64) float64 {
	const iterations = 40
	n, negligible := float64(len(c)-1), 1e-13
	for range c[1:] {
		negligible *= size
	}
	for range iterations {
		var value, slope, bend float64
		for _, coefficient := range c {
			value, slope, bend = value*x+coefficient, slope*x+value, bend*x+2*slope
		}
		if math.Abs(value) <= negligible {
			return x
		}
		x -= n * value / (slope + math.Sqrt(max((n-1)*((n-1)*slope*slope-n*value*bend), 0)))
	}
	return math.NaN()
}
