package pinn

import (
	"math"
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// knee is the scaled misfit beyond which a measurement's cost grows only linearly
// in potential form. One on the wrong side of a shock then does not rule a step.
const knee = 0.05

// source is one kind of known state, such as the readings or an end.
type source struct {
	share  float64 // of the points drawn
	weight float64
	robust bool // whether the cost has a knee
	// at returns the sample a given fraction of the way through the source, if there is one.
	at func(fraction float64) (sample, bool)
}

// stateTerm is the misfit of the state at readings and conditions.
type stateTerm struct {
	*equation
	sources    []*source
	background *source // among them only if it applies

	points  []field.Point
	targets []float64
	origins []*source
	count   int // of the draws, some of which may have given no point
}

func newStateTerm(e *equation, d *data, background bool) *stateTerm {
	onTrack, onEnd, alone := 1.0, 1.0, 1.0
	if e.form == Potential {
		// Tracks that surround the domain fix the solution, and the state only
		// refines it. Otherwise the state has more to tell.
		onTrack, onEnd, alone = 0.001, 0.004, 0.05
		if !d.surround || len(e.flux.fitted) > 0 {
			onTrack = 0.05
		}
	}
	t := &stateTerm{equation: e, background: &source{share: 1}}
	addReadings := func(samples []sample, weight float64) {
		if n := len(samples); n > 0 {
			t.add(float64(n)/float64(len(d.readings)), weight, func(fraction float64) (sample, bool) {
				return samples[min(int(fraction*float64(n)), n-1)], true
			})
		}
	}
	addReadings(d.tracked, onTrack)
	addReadings(d.loose, alone)
	if d.initial != nil {
		t.add(1, onTrack, func(fraction float64) (sample, bool) {
			x := alongSide(fraction)
			return sample{field.Point{T: side.Min, X: x}, d.initial(x)}, true
		})
	}
	for _, end := range d.ends {
		t.add(0.5, onEnd, func(fraction float64) (sample, bool) { return end.sample(alongSide(fraction)) })
	}
	// A shock that never passes a sensor could be anywhere between two. Of all
	// the solutions that fit, the one nearest to interpolation has it midway.
	if e.form == Potential && background && d.base == nil && len(d.tracks) > 1 {
		t.sources = append(t.sources, t.background)
		t.background.at = func(fraction float64) (sample, bool) {
			const sweeps = 4099 // over time, as the fraction goes once over x
			_, sweep := math.Modf(fraction * sweeps)
			p := field.Point{T: alongSide(sweep), X: alongSide(fraction)}
			w, ok := d.interpolated(p)
			return sample{p, w}, ok
		}
	}
	return t
}

func (t *stateTerm) add(share, weight float64, at func(float64) (sample, bool)) {
	t.sources = append(t.sources, &source{share, weight, t.form == Potential, at})
}

// draw takes one sample from each of count equal parts of the sources laid end to end.
func (t *stateTerm) draw(count int, rng *rand.Rand) {
	total := 0.0
	for _, s := range t.sources {
		total += s.share
	}
	t.points, t.targets, t.origins, t.count = t.points[:0], t.targets[:0], t.origins[:0], count
	sources, passed := t.sources, 0.0
	for i := range count {
		place := total * (float64(i) + rng.Float64()) / float64(count)
		for len(sources) > 1 && place >= passed+sources[0].share {
			sources, passed = sources[1:], passed+sources[0].share
		}
		if s, ok := sources[0].at((place - passed) / sources[0].share); ok {
			t.points, t.targets, t.origins = append(t.points, s.Point), append(t.targets, s.w), append(t.origins, sources[0])
		}
	}
}

func (t *stateTerm) Begin([]float64) ([]field.Point, int) { return t.points, 1 }

func (t *stateTerm) Channels(int) mlp.Channels { return t.form.stateChannels() }

func (t *stateTerm) Eval(v *stack.View) (loss float64) {
	for i := range v.Points {
		origin := t.origins[v.First+i]
		weight := origin.weight / float64(t.count)
		misfit := t.form.state(v.Jets.At(0, i), t.slope) - t.targets[v.First+i]
		root := 1.0
		if origin.robust {
			root = math.Sqrt(1 + misfit*misfit/(knee*knee))
		}
		loss += weight * 2 * misfit * misfit / (1 + root)
		pull := weight * 2 * misfit / root
		if t.form == Strong {
			v.Adjoints.Add(0, i, dual.Jet{U: pull})
		} else {
			v.Adjoints.Add(0, i, dual.Jet{X: pull})
			t.addSlopeGradient(v, pull)
		}
	}
	return loss
}
