package main

import (
	"math"
	"math/cmplx"
	"math/rand/v2"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/pde"
)

// scatter returns random points of a domain, always the same ones for a seed.
func scatter(d pde.Domain, count int, seed uint64) (points []field.Point) {
	rng := rand.New(rand.NewPCG(seed, 1))
	along := func(a pde.Axis) float64 { return a.Min + rng.Float64()*(a.Max-a.Min) }
	for len(points) < count {
		p := field.Point{T: along(d.T), X: along(d.X), Y: along(d.Y), Z: along(d.Z)}
		if d.Distance == nil || d.Distance(p) < 0 {
			points = append(points, p)
		}
	}
	return points
}

// exactly returns the answer that a formula for each output gives.
func exactly(d pde.Domain, formulas ...func(field.Point) float64) func() ([]field.Point, [][]float64) {
	return func() ([]field.Point, [][]float64) {
		points, truths := scatter(d, 20_000, 0), make([][]float64, len(formulas))
		for k, f := range formulas {
			for _, p := range points {
				truths[k] = append(truths[k], f(p))
			}
		}
		return points, truths
	}
}

// spectral is the equation u_t = L u + D f(u) on a periodic domain, where L and D are the given
// functions of ∂/∂x.
type spectral struct {
	domain        pde.Domain
	initial       func(field.Point) float64
	linear, outer func(derivative complex128) complex128
	f             func(u float64) float64
	modes, steps  int // the steps from one time of the answer to the next
}

// The grid of a spectral answer.
const answerTimes, answerPlaces = 26, 128

// answer solves it in Fourier modes, by the exponential Runge–Kutta method of Cox and Matthews (2002).
func (s spectral) answer() ([]field.Point, [][]float64) {
	x, fft := s.domain.X, fourier.NewFFT(s.modes)
	u := make([]float64, s.modes)
	for j := range u {
		u[j] = s.initial(field.Point{X: x.Min + float64(j)*(x.Max-x.Min)/float64(s.modes)})
	}
	v := fft.Coefficients(nil, u)
	times := field.Nodes(s.domain.T.Min, s.domain.T.Max, answerTimes)
	steppers := make([]modeStepper, len(v))
	for k := range steppers {
		derivative := complex(0, 2*math.Pi*float64(k)/(x.Max-x.Min))
		steppers[k] = newModeStepper(s.linear(derivative), s.outer(derivative), (times[1]-times[0])/float64(s.steps))
	}
	nonlinear := func(v []complex128) []complex128 {
		for j, sum := range fft.Sequence(u, v) {
			u[j] = s.f(sum / float64(s.modes))
		}
		return fft.Coefficients(nil, u)
	}

	grid := field.New(times, field.Nodes(x.Min, x.Max, answerPlaces+1)[:answerPlaces])
	for i := range times {
		for step := 0; i > 0 && step < s.steps; step++ {
			advance(v, steppers, nonlinear)
		}
		fft.Sequence(u, v)
		for j := range answerPlaces {
			grid.Set(i, j, u[j*s.modes/answerPlaces]/float64(s.modes))
		}
	}
	return grid.Points(), [][]float64{grid.U}
}

// modeStepper holds one mode's factors on its own value, and on the nonlinear terms of the stages.
type modeStepper struct{ whole, half, toHalf, first, middle, last complex128 }

// newModeStepper takes them as means around a circle, which cancels no digits (Kassam and Trefethen, 2005).
func newModeStepper(linear, outer complex128, dt float64) modeStepper {
	const nodes = 32
	h := complex(dt, 0)
	m := modeStepper{whole: cmplx.Exp(h * linear), half: cmplx.Exp(h * linear / 2)}
	for _, turn := range field.Centres(0, 2*math.Pi, nodes) {
		z, weight := h*linear+cmplx.Rect(1, turn), h*outer/nodes
		e, cube := cmplx.Exp(z), z*z*z
		m.toHalf += weight * (cmplx.Exp(z/2) - 1) / z
		m.first += weight * (-4 - z + e*(4-3*z+z*z)) / cube
		m.middle += weight * 2 * (2 + z + e*(z-2)) / cube
		m.last += weight * (-4 - 3*z - z*z + e*(4-z)) / cube
	}
	return m
}

func advance(v []complex128, steppers []modeStepper, nonlinear func([]complex128) []complex128) {
	a, b := make([]complex128, len(v)), make([]complex128, len(v))
	ofV := nonlinear(v)
	for k, m := range steppers {
		a[k] = m.half*v[k] + m.toHalf*ofV[k]
	}
	ofA := nonlinear(a)
	for k, m := range steppers {
		b[k] = m.half*v[k] + m.toHalf*ofA[k]
	}
	ofB := nonlinear(b)
	for k, m := range steppers {
		a[k] = m.half*a[k] + m.toHalf*(2*ofB[k]-ofV[k])
	}
	ofC := nonlinear(a)
	for k, m := range steppers {
		v[k] = m.whole*v[k] + m.first*ofV[k] + m.middle*(ofA[k]+ofB[k]) + m.last*ofC[k]
	}
}
