package loss

import (
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

// Settings are those of pinn.Settings that shape the loss.
type Settings struct {
	Shape   network.Shape // without its inputs and outputs
	Start   stack.Start
	Seed    uint64
	Threads int

	Viscosities                           []float64
	Lambda, Entropy, Background           float64
	ShockViscosity, EndShare, Confinement float64
	HoldBack                              float64
	Clip                                  bool
	// GaussNewton says that Levenberg–Marquardt is the only optimizer.
	GaussNewton bool

	// Classical, unless nil, says that a classical fit gave the first guesses.
	Classical *Classical
}

// Classical is what the loss takes from a classical fit.
type Classical struct {
	// Noise is that of the readings, as a share of their range.
	Noise float64
	// Solution, unless nil, holds components toward which the network is drawn.
	Solution []*field.Field
}

// Objective is the loss of one network. It implements [training.Objective].
type Objective struct {
	*equation
	survey   *plan.Survey
	settings Settings
	tuning   *tuning
	shape    network.Shape
	stack    *stack.Stack
	lagged   []float64 // the parameters at the last call of Renew

	readings, heldBack []inverse.Reading
	single             *single // nil for several equations

	law     *lawTerm
	targets *targets
	tracks  *trackTerms
	others  []term
	terms   []*stack.ResidualTerm
}

// A term is a part of the loss with points of its own. To add one, list it in newTerms.
type term interface {
	residualTerm() *stack.ResidualTerm
	// draw replaces the points.
	draw(b training.Batch, collocation *training.Points, rng *rand.Rand)
}

// New returns the loss of a surveyed task. It reports a law that a network cannot follow.
func New(s *plan.Survey, settings Settings) (*Objective, error) {
	o := &Objective{survey: s, settings: settings, tuning: tuningOf(settings.Shape.Form, s.Single())}
	o.readings, o.heldBack = s.HoldBack(settings.HoldBack)
	var err error
	if o.equation, err = newEquation(s, settings, o.tuning.span); err != nil {
		return nil, err
	}
	if s.Single() {
		if o.single, err = newSingle(o); err != nil {
			return nil, err
		}
	}
	o.integrateSources(s.Single())
	o.shape = o.newShape()
	o.stack = o.shape.Build()
	o.newTerms()
	return o, nil
}

func (o *Objective) newTerms() {
	o.law, o.targets, o.tracks = newLawTerm(o.equation), newTargets(o), newTrackTerms(o)
	for _, end := range o.ends() {
		o.addBoundary(end)
	}
	if o.Domain.Periodic && !o.periodicInputs() {
		o.others = append(o.others, newSeamTerm(o))
	}
	if len(o.junctions) > 0 && (o.single != nil || o.form == network.Strong) {
		o.others = append(o.others, newJunctionTerm(o))
	}
	if len(o.remainders) > 0 && o.shape.Kinks > 0 {
		o.others = append(o.others, newForceTerm(o))
	}
	if bends := o.bends(); len(bends) > 0 {
		o.others = append(o.others, newBendTerm(o, bends))
	}
	o.takeReadings()

	o.terms = []*stack.ResidualTerm{o.law.ResidualTerm}
	for _, set := range o.targets.sets {
		o.terms = append(o.terms, set.ResidualTerm)
	}
	o.terms = append(o.terms, o.tracks.pinned.ResidualTerm, o.tracks.floating.ResidualTerm)
	for _, t := range o.others {
		o.terms = append(o.terms, t.residualTerm())
	}
	if len(o.unknowns) > 0 {
		o.terms = append(o.terms, o.unknowns.priorTerm())
	}
}

// takeReadings gives the terms the readings that train.
func (o *Objective) takeReadings() {
	tracked, loose := []inverse.Reading(nil), o.readings
	if o.single != nil {
		tracked, loose = o.single.findTracks(o.readings)
	}
	o.targets.take(tracked, loose)
}

// Stack implements [training.Objective].
func (o *Objective) Stack() *stack.Stack { return o.stack }

// Terms implements [training.Objective].
func (o *Objective) Terms() []*stack.ResidualTerm { return o.terms }

// Start implements [training.Objective].
func (o *Objective) Start() []float64 {
	params := make([]float64, o.stack.Len())
	o.stack.Init(params, o.settings.Start, o.settings.Seed)
	for _, u := range o.unknowns {
		params = append(params, u.first)
	}
	return params
}

// JoinHeldBack implements [training.Objective].
func (o *Objective) JoinHeldBack() {
	o.readings, o.heldBack = o.survey.Readings, nil
	o.takeReadings()
}

// Renew updates the viscosities, the weights of the terms, the sources' integrals and the
// states on the ends.
func (o *Objective) Renew(params []float64, progress float64) {
	const annealed = 0.8 // the share of a run over which the viscosities fall
	o.lagged = append(o.lagged[:0], params...)
	o.set(params)
	if o.single != nil {
		o.single.renew(params)
	}
	o.carrying, o.laggedViscosity = o.carryingSpeed(), o.viscosity
	o.law.Weight = o.settings.Lambda
	o.tuning.weigh(o, max(0, 1-progress/annealed))
	for stage, viscosity := range o.settings.Viscosities {
		o.added[stage] = viscosity * o.ViscosityFactor()
	}
	o.tracks.gather()
}

// Draw implements [training.Objective].
func (o *Objective) Draw(b training.Batch, collocation *training.Points, rng *rand.Rand) {
	if o.single != nil {
		o.single.addNearEnds(b, collocation, rng)
	}
	o.law.soften(b.Exhaustive)
	o.tracks.draw(b.Data, rng)
	for _, t := range o.others {
		t.draw(b, collocation, rng)
	}
	o.targets.draw(b, collocation, rng)
}

// Network returns the trained network, at the lagged coefficients of the last call of Renew.
func (o *Objective) Network(params []float64) (*network.Network, error) {
	o.set(params)
	n := &network.Network{
		Shape:      o.shape,
		Scaling:    o.Scaling,
		Weights:    slices.Clone(params[:o.stack.Len()]),
		Parameters: o.named(),
		Law:        o.model,
		Floor:      o.survey.Floor,
		Components: slices.Clone(o.model.Components()),
	}
	for k, c := range n.Components {
		n.Components[k].Positive = c.Positive && o.settings.Clip
	}
	for _, added := range o.added {
		n.Viscosities = append(n.Viscosities, (added+o.viscosity)/o.ViscosityFactor())
	}
	if o.single != nil {
		n.Clip, n.Slope, n.Gain = o.single.limits(), o.meanState.current(), o.integrals[0].gain()
	}
	return n, n.Build()
}

// Enclosed reports whether the conditions and the dense readings fix the state.
func (o *Objective) Enclosed() bool {
	if o.single == nil {
		return o.survey.Conditioned()
	}
	return o.single.enclosed || o.single.maximumPrinciple()
}

// Betas returns the decay rates with which SOAP suits the form.
func (o *Objective) Betas() (beta1, beta2 float64) { return o.tuning.beta1, o.tuning.beta2 }

// ends returns those of which something is known. Without readings to tell of it, an end with no
// condition is open, as it is for finite volumes.
func (o *Objective) ends() (known []system.Side) {
	for _, end := range o.survey.Ends() {
		if !end.Known() && o.survey.Conditioned() {
			end.Kind = law.Open
		}
		if end.Known() {
			known = append(known, end)
		}
	}
	return known
}
