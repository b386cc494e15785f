package pde

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

type residualFunc = func(*Sample) dual.Number

// A term is one part of the loss: the equations, a condition, or the readings of an output.
type term struct {
	*objective
	name   string
	funcs  []residualFunc
	asked  dual.Layout
	planes []int // of each that is asked, in the layout

	condition *Condition // nil for the others
	readings  *places    // likewise

	// sizes holds that of each residual's terms, by which it is divided.
	sizes []float64
	loss  *stack.ResidualTerm
	drawn places // those of the loss; the trainer sets the equations'
}

// places are points, with what a term knows at each. Either list may be nil.
type places struct {
	points, normals []field.Point
	targets         []float64
}

// missOf returns the residual of an output's derivative against its target.
func missOf(output int, d dual.Derivative) residualFunc {
	return func(s *Sample) dual.Number { return dual.Shift(-s.target, s.D(output, d)) }
}

// draw returns about count of the term's points.
func (t *term) draw(count int, rng *rand.Rand) places {
	switch {
	case t.condition != nil:
		return t.at(t.Domain.on(*t.condition, count, rng))
	case t.readings == nil:
		return places{points: t.Domain.inside(count, rng)}
	case len(t.readings.points) <= count:
		return *t.readings
	}
	var some places
	for _, i := range rng.Perm(len(t.readings.points))[:count] {
		some.points = append(some.points, t.readings.points[i])
		some.targets = append(some.targets, t.readings.targets[i])
	}
	return some
}

// choose returns about count points of the equations or a condition, drawn toward their large residuals.
//
// An equation's residual that is far above the mean counts by its size and not by its square. It marks a
// singularity, which no network resolves, and whose square would spoil the fit everywhere else.
func (t *term) choose(count int, rng *rand.Rand) training.Points {
	const (
		farAbove = 5   // times the mean
		focus    = 0.5 // with which thinning takes the square root of each weight
	)
	at := t.draw(training.CandidatesPerPoint*count, rng)
	if len(at.points) == 0 {
		return training.Points{}
	}
	misses := t.misses(t.Params, at)
	chosen := training.Points{At: at.points, Weights: t.Domain.shares(at.points)}
	if mean := stat.Mean(misses, chosen.Weights); t.condition == nil && mean > 0 {
		for i, miss := range misses {
			weight := chosen.Weights[i] / math.Hypot(1, miss/mean/farAbove)
			chosen.Weights[i] = weight * weight
		}
	}
	chosen.Thin(count, misses, focus, rng)
	return chosen
}

// at returns a condition's places at the given points.
func (t *term) at(points []field.Point) places {
	at := places{points: points}
	if given := t.condition.given; given != nil {
		at.targets = given.values(points)
		return at
	}
	for _, p := range points {
		at.normals = append(at.normals, t.Domain.normal(p, t.condition.On))
	}
	return at
}

// spareSamples saves an allocation in each call of a residual.
var spareSamples = sync.Pool{New: func() any { return new(Sample) }}

// sample returns the one at place i, given the network's there.
func (t *term) sample(at *places, i int, s *stack.Sample) *Sample {
	sample := spareSamples.Get().(*Sample)
	*sample = Sample{Point: s.Points[0], term: t, planes: s.Planes, unknowns: s.Unknowns}
	if at.normals != nil {
		sample.Normal = at.normals[i]
	}
	if at.targets != nil {
		sample.target = at.targets[i]
	}
	return sample
}

// attach gives the term its part of the loss, once the layout is known.
func (t *term) attach() {
	for _, d := range t.asked {
		t.planes = append(t.planes, slices.Index(t.layout, d))
	}
	reads := mlp.Channels(1 + t.planes[len(t.planes)-1])
	t.loss = stack.NewResidualTerm(t.name, nil, reads, func(r []dual.Number, s *stack.Sample) {
		sample := t.sample(&t.drawn, s.Index, s)
		for j, f := range t.funcs {
			r[j] = dual.Scale(1/t.sizes[j], f(sample))
		}
		spareSamples.Put(sample)
	})
	t.loss.Count, t.loss.Unknowns = len(t.funcs), t.unknowns
	t.sizes = slices.Repeat([]float64{1}, len(t.funcs))
}

// misses returns the size of the scaled residuals at each place. One that is not finite ends the run.
func (t *term) misses(params []float64, at places) []float64 {
	e := t.evaluation(t.layout, params, t.settings.Threads)
	e.Channels = t.loss.Reads
	misses := e.Values(at.points, func(s *stack.Sample) (miss float64) {
		sample := t.sample(&at, s.Index, s)
		for j, f := range t.funcs {
			miss = math.Hypot(miss, f(sample).Real/t.sizes[j])
		}
		spareSamples.Put(sample)
		return miss
	})
	if i := slices.IndexFunc(misses, func(m float64) bool { return !numeric.Finite(m) }); i >= 0 {
		t.cancel(fmt.Errorf("%s: the residual is not finite at %s; it must be defined for any values near the solution",
			t.name, t.Domain.describe(at.points[i])))
	}
	return misses
}
