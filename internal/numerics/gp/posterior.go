package gp

import (
	"errors"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/linalg"
)

// ErrSingular says that a covariance matrix could not be factorised.
var ErrSingular = errors.New("the readings' covariance matrix is singular: check the units of time and position")

// A Posterior is the process conditioned on observations: the solved system K w = y.
// The zero value is ready for [Posterior.Condition], which reuses its memory.
type Posterior struct {
	Mean

	covariance *Covariance
	values     []float64     // y, standardised
	matrix     linalg.Matrix // K, or K⁻¹ once precision has been called
	factor     linalg.Cholesky
	cross      linalg.Matrix // scratch space of Variances
}

var spare = sync.Pool{New: func() any { return new(Posterior) }}

// Borrow returns a posterior whose memory others have used, and a function that gives it
// back. Its Mean stays valid after that.
func Borrow() (p *Posterior, giveBack func()) {
	p = spare.Get().(*Posterior)
	return p, func() { spare.Put(p) }
}

// Condition solves for the observations. Without any, the posterior is the prior.
func (p *Posterior) Condition(c *Covariance, observed []Observation) error {
	p.Mean, p.covariance, p.values = Mean{}, c, p.values[:0]
	if len(observed) == 0 {
		return nil
	}
	n := len(observed)
	p.T, p.X = make([]float64, n), make([]float64, n)
	for i, o := range observed {
		p.T[i], p.X[i] = o.T, o.X
		p.values = append(p.values, (o.Value-c.Mean)/c.Spread)
	}
	p.matrix.Reset(n, n)
	for i, o := range observed {
		row := p.matrix.Row(i)[i:]
		floats.AddConst(levelVariance, row)
		row[0] += c.NoiseOf(o)
		for _, k := range c.kernels() {
			if k.Variance > 0 {
				around := k.around(o.T, o.X)
				around.AddTo(row, p.T[i:], p.X[i:])
			}
		}
	}
	if p.factor.Factorize(&p.matrix, nil) != nil {
		return ErrSingular
	}
	p.Weights = slices.Clone(p.values)
	p.factor.Solve(p.Weights)
	return nil
}

// precision returns K⁻¹.
func (p *Posterior) precision() *linalg.Matrix {
	p.factor.Inverse(&p.matrix)
	return &p.matrix
}

// LeaveOneOut returns, for each observation, the square of the residual that the
// others leave, over its variance. Its expected value is 1.
func (p *Posterior) LeaveOneOut() []float64 {
	precision, squares := p.precision(), make([]float64, len(p.Weights))
	for i, w := range p.Weights {
		squares[i] = w * w / precision.Row(i)[i]
	}
	return squares
}

// LeaveGroupsOut returns each observation's residual, and its variance, when all
// that share its group are left out (Ginsbourger and Schärer, 2021). They are in the quantity's own units.
func (p *Posterior) LeaveGroupsOut(groups []float64) (residuals, variances []float64, err error) {
	members := map[float64][]int{}
	for i, group := range groups {
		members[group] = append(members[group], i)
	}
	precision, spread := p.precision(), p.covariance.Spread
	residuals, variances = make([]float64, len(groups)), make([]float64, len(groups))
	var block linalg.Matrix
	var factor linalg.Cholesky
	for _, own := range members {
		block.Reset(len(own), len(own))
		solved := make([]float64, len(own))
		for a, i := range own {
			solved[a] = p.Weights[i]
			for b := a; b < len(own); b++ {
				block.Row(a)[b] = precision.Row(i)[own[b]]
			}
		}
		if factor.Factorize(&block, nil) != nil {
			return nil, nil, ErrSingular
		}
		factor.Solve(solved)
		factor.Inverse(&block)
		for a, i := range own {
			residuals[i], variances[i] = spread*solved[a], spread*spread*block.Row(a)[a]
		}
	}
	return residuals, variances, nil
}

// Variances returns those of the quantity at some points, in its own units squared.
// They leave out the sensors' noise and bias.
func (p *Posterior) Variances(points []field.Point) []float64 {
	c, prior := p.covariance, float64(levelVariance)
	times, places := make([]float64, len(points)), make([]float64, len(points))
	for j, at := range points {
		times[j], places[j] = at.T, at.X
	}
	kernels := []Kernel{c.Waves, c.Trend, c.Platoons, c.Standing}
	for _, k := range kernels {
		prior += k.Variance
	}
	cross := &p.cross
	cross.Reset(len(p.T), len(points))
	for i := range p.T {
		floats.AddConst(levelVariance, cross.Row(i))
		for _, k := range kernels {
			if k.Variance > 0 {
				around := k.around(p.T[i], p.X[i])
				around.AddTo(cross.Row(i), times, places)
			}
		}
	}
	if len(p.T) > 0 && len(points) > 0 {
		p.factor.Whiten(cross)
	}
	variances := make([]float64, len(points))
	for i := range p.T {
		for j, v := range cross.Row(i) {
			variances[j] += v * v
		}
	}
	for j, explained := range variances {
		variances[j] = max(prior-explained, 0) * c.Spread * c.Spread
	}
	return variances
}

// A Mean is a posterior's mean, Σ wᵢ k(point, observationᵢ), which is all that
// prediction needs to keep. The zero Mean is the prior's.
type Mean struct {
	T       []float64 `json:"t"`
	X       []float64 `json:"x"`
	Weights []float64 `json:"weights"`
}

// WellFormed reports whether m can be evaluated.
func (m *Mean) WellFormed() bool { return len(m.T) == len(m.Weights) && len(m.X) == len(m.Weights) }

// Part returns what one kernel adds to the mean, standardised, with its first derivatives.
func (m *Mean) Part(k Kernel, at field.Point) dual.Jet {
	if k.Variance == 0 {
		return dual.Jet{}
	}
	around := k.around(at.T, at.X)
	sums := around.Sums(m.Weights, m.T, m.X)
	byTime := -sums.A * around.PerTime
	return dual.Jet{U: sums.Value, T: byTime, X: -sums.B*around.PerLength - k.Pace*byTime}
}

// Waves returns the standardised mean without its platoons. Its standing part is
// that at the given place, which lets that part step at a ramp.
func (m *Mean) Waves(c *Covariance, at field.Point, place float64) dual.Jet {
	a, b, s := m.Part(c.Waves, at), m.Part(c.Trend, at), m.Part(c.Standing, field.Point{T: at.T, X: place})
	if place != at.X {
		s.X = 0 // it is level up to the step
	}
	return dual.Jet{U: levelVariance*floats.Sum(m.Weights) + a.U + b.U + s.U, T: a.T + b.T + s.T, X: a.X + b.X + s.X}
}

// At returns the whole mean in the quantity's own units. See [Mean.Waves] for place.
func (m *Mean) At(c *Covariance, at field.Point, place float64) float64 {
	return c.Mean + c.Spread*(m.Waves(c, at, place).U+m.Part(c.Platoons, at).U)
}
