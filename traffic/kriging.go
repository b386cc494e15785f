package traffic

import (
	"errors"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
)

// kriging is the solved system K w = y of one quantity's samples, which gives
// the Gaussian-process estimate Σ wᵢ k(point, sampleᵢ).
type kriging struct {
	values  *mat.VecDense // y, standardised
	factor  mat.Cholesky
	weights mat.VecDense
}

var errSingular = errors.New("the readings' covariance matrix is singular: check the units of time and position")

// krige solves for samples that all have the quantity.
func krige(c *covariance, samples []sample, q quantity) (*kriging, error) {
	n := len(samples)
	k := &kriging{values: mat.NewVecDense(n, nil)}
	matrix := make([]float64, n*n)
	for i, u := range samples {
		k.values.SetVec(i, (u.value[q]-c.Mean)/c.Spread)
		row := matrix[i*n+i : (i+1)*n]
		floats.AddConst(levelVariance, row)
		row[0] += c.noiseOf(u, q)
		for _, p := range c.patterns() {
			shape := p.shape()
			for j := range row {
				if other := &samples[i+j]; p != &c.Bias || other.x == u.x {
					value, _ := shape.at(shape.separation(u.t-other.t, u.x-other.x))
					row[j] += value
				}
			}
		}
	}
	if !k.factor.Factorize(mat.NewSymDense(n, matrix)) || k.factor.SolveVecTo(&k.weights, k.values) != nil {
		return nil, errSingular
	}
	return k, nil
}

// inverse returns K⁻¹.
func (k *kriging) inverse() *mat.SymDense {
	var inverse mat.SymDense
	_ = k.factor.InverseTo(&inverse) // krige has passed the same test of K's condition
	return &inverse
}

// A guess is one window's kriging estimate of one quantity: a weighted sum of
// covariances with the samples at T and X. Its values are standardised.
type guess struct {
	T       []float64 `json:"t"`
	X       []float64 `json:"x"`
	Weights []float64 `json:"weights"`
}

// newGuess kriges the samples that have the quantity. With none, the guess is the mean.
func newGuess(c *covariance, samples []sample, q quantity) (guess, error) {
	var g guess
	if samples = having(samples, q); len(samples) == 0 {
		return g, nil
	}
	system, err := krige(c, samples, q)
	if err != nil {
		return g, err
	}
	for _, s := range samples {
		g.T, g.X = append(g.T, s.t), append(g.X, s.x)
	}
	g.Weights = system.weights.RawVector().Data
	return g, nil
}

// part returns what one pattern adds to the estimate, with its first derivatives.
func (g *guess) part(p pattern, at field.Point) dual.Jet {
	shape := p.shape()
	var sum, alongTime, alongRoad float64
	for i, w := range g.Weights {
		a, b := shape.separation(at.T-g.T[i], at.X-g.X[i])
		value, decay := shape.at(a, b)
		sum += w * value
		alongTime -= w * decay * a
		alongRoad -= w * decay * b
	}
	byTime := alongTime * shape.perSecond
	return dual.Jet{U: sum, T: byTime, X: alongRoad*shape.perMetre - p.Pace*byTime}
}

// waves returns the estimate without its platoons.
func (g *guess) waves(c *covariance, at field.Point) dual.Jet {
	a, b := g.part(c.Waves, at), g.part(c.Trend, at)
	return dual.Jet{U: levelVariance*floats.Sum(g.Weights) + a.U + b.U, T: a.T + b.T, X: a.X + b.X}
}

// at returns the whole estimate in the quantity's own units.
func (g *guess) at(c *covariance, at field.Point) float64 {
	return c.Mean + c.Spread*(g.waves(c, at).U+g.part(c.Platoons, at).U)
}
