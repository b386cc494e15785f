package pinn

import (
	"math/rand/v2"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// source is one kind of known state, such as the readings or an end.
type source struct {
	share  float64 // of the points drawn
	weight float64
	// at returns the sample a given fraction of the way through the source.
	at func(fraction float64) sample
}

// stateTerm is the misfit of the state at readings and conditions.
type stateTerm struct {
	*equation
	sources []source

	points           []field.Point
	targets, weights []float64
}

func newStateTerm(e *equation, d *data) *stateTerm {
	// Where a track gives the potential, that carries the fit, and the state
	// only refines it. It cannot tell a flux's parameters, though.
	onTrack, alone, onEnd := 1.0, 1.0, 1.0
	if e.form == Potential {
		onTrack, alone, onEnd = knob("wu", 2e-4), knob("wl", 0.01), knob("we", 2e-3)
		if len(e.flux.fitted) > 0 {
			onTrack = knob("wf", 0.01)
		}
	}
	t := &stateTerm{equation: e}
	for _, part := range []struct {
		samples []sample
		weight  float64
	}{{d.tracked, onTrack}, {d.loose, alone}} {
		if n := len(part.samples); n > 0 {
			t.sources = append(t.sources, source{float64(n) / float64(len(d.readings)), part.weight, func(fraction float64) sample {
				return part.samples[min(int(fraction*float64(n)), n-1)]
			}})
		}
	}
	if d.initial != nil {
		t.sources = append(t.sources, source{1, onTrack, func(fraction float64) sample {
			x := side.Min + fraction*side.Length()
			return sample{field.Point{T: side.Min, X: x}, d.initial(x)}
		}})
	}
	for _, end := range d.ends {
		t.sources = append(t.sources, source{0.5, onEnd, func(fraction float64) sample {
			return end.sample(side.Min + fraction*side.Length())
		}})
	}
	return t
}

// draw takes one sample from each of count equal parts of the sources laid end to end.
func (t *stateTerm) draw(count int, rng *rand.Rand) {
	total := 0.0
	for _, s := range t.sources {
		total += s.share
	}
	t.points, t.targets, t.weights = t.points[:0], t.targets[:0], t.weights[:0]
	sources, passed := t.sources, 0.0
	for i := range count {
		place := total * (float64(i) + rng.Float64()) / float64(count)
		for len(sources) > 1 && place >= passed+sources[0].share {
			sources, passed = sources[1:], passed+sources[0].share
		}
		s := sources[0].at((place - passed) / sources[0].share)
		t.points, t.targets = append(t.points, s.Point), append(t.targets, s.w)
		t.weights = append(t.weights, sources[0].weight/float64(count))
	}
}

func (t *stateTerm) Begin([]float64) ([]field.Point, int) { return t.points, 1 }

func (t *stateTerm) Channels(int) mlp.Channels { return t.form.stateChannels() }

func (t *stateTerm) Eval(v *stack.View) (loss float64) {
	for i := range v.Points {
		weight := t.weights[v.First+i] * t.emphasis[v.Stage]
		misfit := t.form.state(v.Jets.At(0, i), t.slope) - t.targets[v.First+i]
		loss += weight * misfit * misfit
		if t.form == Strong {
			v.Adjoints.Add(0, i, dual.Jet{U: 2 * weight * misfit})
		} else {
			v.Adjoints.Add(0, i, dual.Jet{X: 2 * weight * misfit})
			t.addSlopeGradient(v, 2*weight*misfit)
		}
	}
	return loss
}
