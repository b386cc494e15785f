package pinn

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// The steps between updates of what follows the model: the states on the ends
// and the viscosities, and the sampler.
var (
	settleEvery = int(knob("settle", 20))
	adaptEvery  = int(knob("adapt", 200))
)

// objective is the loss of one problem, on points drawn afresh at each step.
type objective struct {
	problem  Problem
	settings Settings
	states   law.Interval // of the data, in the problem's units
	frame    frame
	data     *data
	network  network
	stack    *stack.Stack
	equation *equation

	loss         *stack.Loss
	stateTerm    *stateTerm
	trackTerm    *trackTerm
	residualTerm *residualTerm

	guides guides
	boost  float64
	dual   float64
}

// guides are the parameters as they were at the last update of each kind. What
// follows the model is a function of them, so a checkpoint need hold no more.
type guides struct {
	Settled []float64 `json:"settled"`
	Adapted []float64 `json:"adapted"`
}

func newObjective(p Problem, s Settings) (*objective, error) {
	if err := p.Validate(); err != nil {
		return nil, err
	}
	if err := s.Validate(); err != nil {
		return nil, err
	}
	states, err := p.states()
	if err != nil {
		return nil, err
	}
	o := &objective{problem: p, settings: s, states: states, frame: newFrame(p.Domain, states, s.Form), boost: 1, dual: 1}
	flux, err := newScaledFlux(p, o.frame, states, s.Form)
	if err != nil {
		return nil, err
	}
	o.data = newData(p, s, o.frame, states)
	o.equation = &equation{form: s.Form, flux: flux, viscosities: make([]float64, s.Blocks+1), sloped: p.Domain.Periodic && s.Form == Potential}
	for i := range s.Blocks + 1 {
		o.equation.emphasis = append(o.equation.emphasis, math.Pow(knob("emph", 1), float64(i-s.Blocks)))
	}
	o.equation.trackKnee = knob("tknee", 0)
	drift := 0.0
	if p.Domain.Periodic && len(p.Fit) == 0 {
		drift = flux.at(stat.Mean(o.data.typical(), nil)).E1
	}
	o.network = newNetwork(s, p.Domain.Periodic, drift)
	o.stack = o.network.build()

	o.stateTerm = newStateTerm(o.equation, o.data)
	o.trackTerm = newTrackTerm(o.equation, nil)
	if s.Form == Potential {
		o.trackTerm = newTrackTerm(o.equation, o.data.tracks)
	}
	o.residualTerm = &residualTerm{equation: o.equation, sampler: new(sampler)}
	o.loss = stack.NewLoss(o.stack, o.equation.owned(), o.residualTerm, o.stateTerm, o.trackTerm)
	o.loss.Penalty, o.loss.Threads = s.Penalty, s.Threads
	return o, nil
}

// start returns the first parameters.
func (o *objective) start() []float64 {
	params := make([]float64, o.loss.Len())
	o.stack.Init(params, o.settings.Start, o.settings.Seed)
	if o.equation.sloped {
		params[len(params)-1] = stat.Mean(o.data.typical(), nil)
	}
	return params
}

// step is a [train.Objective].
func (o *objective) step(gradient, params []float64, step int, rng *rand.Rand) float64 {
	if step%settleEvery == 0 {
		o.boost = math.Pow(knob("anneal", 1), max(0, 1-float64(step)/float64(o.settings.Steps)/knob("annealend", 0.5)))
		o.settle(params)
	}
	if step%adaptEvery == 0 && o.settings.Adaptive {
		o.adapt(params)
		if eps := knob("causal", 0); eps > 0 {
			r, sum := o.residuals(params).at(o.residualTerm.corners()), 0.0
			o.residualTerm.causal = nil
			for row := range slices.Chunk(r, samplerCells+1) {
				o.residualTerm.causal = append(o.residualTerm.causal, math.Exp(-eps*sum))
				sum += floats.Dot(row, row) / float64(len(r))
			}
		}
		if eta := knob("dual", 0); eta > 0 && step > 0 {
			r := o.residuals(params).at(o.residualTerm.corners())
			o.dual += eta * floats.Dot(r, r) / float64(len(r))
		}
	}
	o.draw(1, rng)
	return o.eval(gradient, params)
}

// draw replaces the points, with the given multiple of a step's number.
func (o *objective) draw(multiple int, rng *rand.Rand) {
	physics, data := multiple*o.settings.PhysicsPoints, multiple*o.settings.DataPoints
	if o.settings.Lambda > 0 {
		o.residualTerm.draw(physics, rng)
	}
	o.trackTerm.draw(data, rng)
	if len(o.trackTerm.points) > 0 && len(o.data.loose) == 0 {
		data = (data + 1) / 2
	}
	o.stateTerm.draw(data, rng)
}

// eval returns the loss on the current points, and stores its gradient.
func (o *objective) eval(gradient, params []float64) float64 {
	o.equation.set(params[o.stack.Len():])
	return o.loss.Eval(gradient, params)
}

// settle updates what depends on the flux, and the states on the ends.
func (o *objective) settle(params []float64) {
	o.guides.Settled = append(o.guides.Settled[:0], params...)
	e, s := o.equation, o.settings
	e.set(params[o.stack.Len():])
	speeds := waveSpeeds(e.flux.function(), o.data.states)
	for stage := range e.viscosities {
		added := s.Form.viscosity(stage, s.Blocks, speeds) * o.boost
		if s.Viscosities != nil {
			added = s.Viscosities[stage] * o.frame.viscosity()
		}
		e.viscosities[stage] = added + o.problem.Viscosity*o.frame.viscosity()
	}
	o.residualTerm.weight = s.Lambda * o.dual
	if s.Form == Potential {
		e.knee = knob("knee", 0) * speeds.Length()
		e.entropy = knob("ent", 0) * speeds.Length()
		o.residualTerm.weight /= math.Pow(max(1, speeds.Length()), knob("norm", 1))
	}

	var riemann *law.Riemann
	for _, end := range o.data.ends {
		if end.dirichlet {
			continue
		}
		if riemann == nil {
			riemann = law.NewRiemann(e.flux.function(), o.data.states.Min, o.data.states.Max)
		}
		inside := o.scaledStates(params).at(end.inside())
		for i, w := range inside {
			inside[i] = clamp(w, e.flux.trusted)
		}
		end.settle(riemann, inside)
	}
}

// adapt moves the sampler's points toward the model's fronts.
func (o *objective) adapt(params []float64) {
	o.guides.Adapted = append(o.guides.Adapted[:0], params...)
	of := o.scaledStates(params)
	if knob("rad", 0) > 0 {
		of = o.residuals(params)
	}
	o.residualTerm.adapt(of.at(o.residualTerm.corners()))
}

// follow restores what settle and adapt last made.
func (o *objective) follow(g guides) {
	if g.Adapted != nil {
		o.adapt(g.Adapted)
	}
	if g.Settled != nil {
		o.settle(g.Settled)
	}
}

// scaledStates evaluates the last stage's state at scaled points.
func (o *objective) scaledStates(params []float64) evaluation {
	o.equation.set(params[o.stack.Len():])
	form, slope := o.equation.form, o.equation.slope
	return o.lastStage(params, form.stateChannels(), func(out dual.Jet) float64 { return form.state(out, slope) })
}

// residuals evaluates the last stage's residual at scaled points, with the
// equation's own viscosity alone.
func (o *objective) residuals(params []float64) evaluation {
	o.equation.set(params[o.stack.Len():])
	viscosity := o.problem.Viscosity * o.frame.viscosity()
	return o.lastStage(params, mlp.Full, func(out dual.Jet) float64 {
		r, _ := o.equation.residual(out, viscosity)
		return r
	})
}

func (o *objective) lastStage(params []float64, channels mlp.Channels, value func(dual.Jet) float64) evaluation {
	return evaluation{stack: o.stack, params: params, stage: o.settings.Blocks, channels: channels, threads: o.settings.Threads, value: value}
}

// model returns the model with the given parameters.
func (o *objective) model(params []float64) *Model {
	o.settle(params)
	e := o.equation
	c := modelContent{frame: o.frame, network: o.network, Slope: e.slope, Parameters: e.flux.named(), Weights: slices.Clone(params[:o.stack.Len()])}
	for _, viscosity := range e.viscosities {
		c.Viscosities = append(c.Viscosities, viscosity/o.frame.viscosity())
	}
	if o.settings.Clip {
		c.Clip = o.limits()
	}
	return &Model{c, o.stack}
}

// limits returns the range that the solution cannot leave, or nil if none is known.
func (o *objective) limits() *law.Interval {
	bounds, bounded := o.equation.flux.bounds(o.states)
	limits := law.Interval{Min: -math.MaxFloat64, Max: math.MaxFloat64}
	if o.data.surround(o.problem.Domain.Periodic) {
		limits = o.states
	} else if !bounded {
		return nil
	}
	if bounded {
		limits = law.Interval{Min: clamp(limits.Min, bounds), Max: clamp(limits.Max, bounds)}
	}
	return &limits
}
