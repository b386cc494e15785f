package traffic

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/interval"
	"github.com/stackpinn/stackpinn/internal/road/baseline"
	"github.com/stackpinn/stackpinn/internal/road/detectors"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/sensor"
)

// A Method is one way to estimate a road, in a [Comparison].
type Method int

const (
	MethodStack      Method = iota // the [Model]
	MethodASM                      // adaptive smoothing (Treiber and Helbing)
	MethodLinear                   // linear interpolation
	MethodFirstGuess               // the model without its trained blocks and any calibration
	methods
)

// A Comparison holds each method's estimates at the same known points. The zero
// value holds none.
type Comparison struct {
	known     []sensor.Reading
	estimates [methods][]series.State
	low, high []float64 // the model's band
}

// Compare scores a model, and the baselines made from the same set of readings,
// against known values. It leaves out those that the model does not cover.
func Compare(model *Model, set *sensor.Set, known []sensor.Reading) *Comparison {
	if !slices.ContainsFunc(set.Readings, func(r sensor.Reading) bool { return !math.IsNaN(series.StateOf(r).Speed) }) {
		// Single loops give the baselines nothing else.
		r := &model.estimate.Road
		set = detectors.WithOccupancy(set, r.Layout(), r.VehicleLength)
	}
	c := new(Comparison)
	var points []field.Point
	for _, r := range known {
		if p := (field.Point{T: r.Time, X: r.Position}); model.Covers(p) {
			c.known, points = append(c.known, r), append(points, p)
		}
	}
	for i, method := range [methods]series.Estimator{model, baseline.ASM(set), baseline.Linear(set),
		model.estimate.FirstGuess()} {
		c.estimates[i] = make([]series.State, len(points))
		method.Predict(c.estimates[i], points)
	}
	c.low, c.high = make([]float64, len(points)), make([]float64, len(points))
	model.estimate.BandAround(c.low, c.high, points, c.estimates[MethodStack])
	return c
}

// Len returns the number of known points.
func (c *Comparison) Len() int { return len(c.known) }

// Add pools another comparison's points with those of c.
func (c *Comparison) Add(other *Comparison) {
	c.known, c.low, c.high = append(c.known, other.known...), append(c.low, other.low...), append(c.high, other.high...)
	for i := range c.estimates {
		c.estimates[i] = append(c.estimates[i], other.estimates[i]...)
	}
}

// Errors say how far an estimate is from some known values: SpeedRMSE in km/h over so many
// Speeds, and DensityRelativeL2 as a fraction. A measure for which there are no values is NaN.
type Errors = baseline.Errors

// Errors returns one method's.
func (c *Comparison) Errors(m Method) Errors { return baseline.Score(c.estimates[m], c.known) }

// Band returns the share of the known speeds that the model's band holds, and its interval
// score (Gneiting and Raftery, 2007) over that of the best band of one width. Both are NaN without a band.
func (c *Comparison) Band() (coverage, score float64) {
	var low, high, estimates, known []float64
	for i, r := range c.known {
		if v := series.StateOf(r).Speed; !math.IsNaN(v + c.low[i]) {
			low = append(low, c.low[i])
			high = append(high, c.high[i])
			estimates = append(estimates, c.estimates[MethodStack][i].Speed)
			known = append(known, v)
		}
	}
	if known == nil {
		return math.NaN(), math.NaN()
	}
	s := interval.Judge(low, high, estimates, known)
	return s.Coverage, s.Own / s.Constant
}

// Ranking returns the methods in order of their error in speed, the least first.
// The first guess is a part of the stack, and does not compete.
func (c *Comparison) Ranking() []Method {
	return slices.SortedStableFunc(slices.Values([]Method{MethodStack, MethodASM, MethodLinear}),
		func(a, b Method) int {
			return cmp.Compare(c.Errors(a).SpeedRMSE, c.Errors(b).SpeedRMSE)
		})
}

// Validate estimates the road again without the fold's readings, and compares
// the methods on those. Where occupancy gives space-mean speeds, all methods get
// those and are scored on them. It trains the fold's plan by calling train, which may add
// [Hooks]; nil adds none. If too little is left, the error is [ErrTooFewReadings].
func (f Fold) Validate(ctx context.Context, settings Settings, train func(*Plan) (*Model, error)) (*Comparison, error) {
	if train == nil {
		train = func(p *Plan) (*Model, error) { return p.Train(ctx, Hooks{}) }
	}
	completed := detectors.WithOccupancy(f.set, settings.Layout, settings.VehicleLength)
	f.set = completed
	kept, leftOut := f.split()
	for i := range kept.Readings {
		kept.Readings[i].Occupancy = math.NaN() // it has been used
	}
	plan, err := newPlan(ctx, kept, settings)
	if err != nil {
		return nil, fmt.Errorf("without %s: %w", f.Name, err)
	}
	model, err := train(plan)
	if err != nil {
		return nil, err
	}
	return Compare(model, kept, leftOut), nil
}
