package traffic

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/interval"
	"github.com/stackpinn/stackpinn/sensor"
)

// A Method is one way to estimate a road, in a [Comparison].
type Method int

const (
	MethodStack      Method = iota // the [Model]
	MethodASM                      // see [ASM]
	MethodLinear                   // see [Linear]
	MethodFirstGuess               // see [Model.FirstGuess]; it shows what training adds
	methods
)

// A Comparison holds each method's estimates at the same known points. The zero
// value holds none.
type Comparison struct {
	known     []sensor.Reading
	estimates [methods][]State
	low, high []float64 // the model's band
}

// Compare scores a model, and the baselines made from the same set of readings,
// against known values. It leaves out those that the model does not cover.
func Compare(model *Model, set *sensor.Set, known []sensor.Reading) *Comparison {
	if !slices.ContainsFunc(set.Readings, func(r sensor.Reading) bool { return !math.IsNaN(StateOf(r).Speed) }) {
		set, _ = withOccupancy(set, model.settings) // single loops give the baselines nothing else
	}
	c := new(Comparison)
	var points []field.Point
	for _, r := range known {
		if p := (field.Point{T: r.Time, X: r.Position}); model.Covers(p) {
			c.known, points = append(c.known, r), append(points, p)
		}
	}
	for i, method := range [methods]Estimator{model, ASM(set), Linear(set), model.FirstGuess()} {
		c.estimates[i] = make([]State, len(points))
		method.Predict(c.estimates[i], points)
	}
	c.low, c.high = make([]float64, len(points)), make([]float64, len(points))
	model.bandAround(c.low, c.high, points, c.estimates[MethodStack])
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

// Errors returns one method's.
func (c *Comparison) Errors(m Method) Errors { return Score(c.estimates[m], c.known) }

// Band returns the share of the known speeds that the model's band holds, and its interval
// score (Gneiting and Raftery, 2007) over that of the best band of one width. Both are NaN without a band.
func (c *Comparison) Band() (coverage, score float64) {
	var low, high, estimates, known []float64
	for i, r := range c.known {
		if v := StateOf(r).Speed; !math.IsNaN(v + c.low[i]) {
			low, high, estimates, known = append(low, c.low[i]), append(high, c.high[i]), append(estimates, c.estimates[MethodStack][i].Speed), append(known, v)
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
	return slices.SortedStableFunc(slices.Values([]Method{MethodStack, MethodASM, MethodLinear}), func(a, b Method) int {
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
	completed, _ := withOccupancy(f.set, settings)
	read, _ := f.Split()
	f.set = completed
	kept, leftOut := f.Split()
	for i := range kept.Readings {
		kept.Readings[i].Occupancy = math.NaN() // it has been used
	}
	plan, err := newPlan(ctx, kept, settings)
	if err != nil {
		return nil, fmt.Errorf("without %s: %w", f.Name, err)
	}
	plan.fingerprint = fingerprint(read, settings) // as the first release took it
	model, err := train(plan)
	if err != nil {
		return nil, err
	}
	return Compare(model, kept, leftOut), nil
}
