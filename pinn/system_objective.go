package pinn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
)

// The artificial viscosity of a system falls from the first to the last, over the range of its wave speeds.
const firstSystemViscosity, lastSystemViscosity = 2e-3, 5e-7

// systemObjective is the physics of a system, with its trainer.
type systemObjective struct {
	trainer
	*systemEquation
	problem SystemProblem
	lagged  []float64 // the parameters at the last call of renew

	readings, heldBack []systemSample
	initial            func(x float64) []float64 // scaled, or nil
	potentials         []law.Sampled             // its integrals
	background         []*field.Field            // the components that the network leans on, or nil

	lawTerm, initialTerm, wallTerm, seamTerm *stack.ResidualTerm
	readingTerm, backgroundTerm              *componentTerm
	initialTargets                           [][]float64 // at each point, the potentials and their slopes
	ends                                     []*systemEnd
}

// componentTerm is the misfit at samples of single components, as shares of half their ranges.
type componentTerm struct {
	*stack.ResidualTerm
	samples []systemSample
}

func newComponentTerm(e *systemEquation, name string) *componentTerm {
	t := new(componentTerm)
	t.ResidualTerm = e.unknowns.newTerm(name, mlp.Slope, func(r []dual.Number, s *stack.Sample) {
		known := t.samples[s.Index]
		r[0] = dual.Scale(2/e.ranges[known.component], dual.Shift(-known.value, e.component(s, known.component)))
	})
	return t
}

func (t *componentTerm) set(samples []systemSample) {
	t.samples, t.Points = samples, t.Points[:0]
	for _, s := range samples {
		t.Points = append(t.Points, s.Point)
	}
}

// newSystemObjective takes a valid problem. With a start, it leans on the finite-volume solution.
func newSystemObjective(ctx context.Context, p SystemProblem, s Settings, start *classicalStart) (*systemObjective, error) {
	if err := s.validateRanges(); err != nil {
		return nil, err
	}
	if err := p.checkBreaks(); err != nil {
		return nil, err
	}
	if s.Optimizer == Auto {
		s.Optimizer = LevenbergMarquardt
	}
	s = s.resolved()
	o := &systemObjective{problem: p, systemEquation: newSystemEquation(p, newSystemFrame(p), s.Blocks+1)}
	o.trainer = trainer{physics: o, settings: s}
	o.readings, o.heldBack = holdBack(o.samples(p), s.HoldBack)
	if len(p.Initial) > 0 {
		o.initial = o.initialState(p)
		o.integrateInitial()
	}
	if start != nil {
		var err error
		if o.background, err = p.simulate(ctx); err != nil {
			return nil, err
		}
		for _, fitted := range o.fitted {
			fitted.prior = start.prior()
		}
	}
	o.network = network{
		Form: Potential, Features: stack.Waves{{T: 1}, {X: 1}}, BaseWidths: slices.Clone(s.BaseWidths), BlockWidths: slices.Clone(s.BlockWidths),
		Blocks: s.Blocks, Kinks: s.Kinks, Outputs: o.outputs(),
	}
	if s.Kinks > 0 {
		o.network.Anchors = o.anchors(p)
	}
	if breaks := p.Breaks(); len(breaks) <= mostJunctions { // Among more, each bend is slight.
		o.network.foldAt(scaledPlaces(breaks, p.Domain.X), false)
	}
	o.stack = o.network.build()
	return o, o.setTerms(o.newTerms())
}

// checkBreaks refuses a law that a network cannot follow.
func (p SystemProblem) checkBreaks() error {
	breaks, step := p.Breaks(), hair*p.Domain.X.Length()
	water, _ := p.Law.(system.ShallowWater)
	for _, x := range breaks {
		if math.Abs(water.Elevation(x+step)-water.Elevation(x-step)) > 1e4*step {
			return fmt.Errorf("the bed jumps at x = %g, which a network cannot follow; give it a slope, or use finite volumes", x)
		}
	}
	return nil
}

func (o *systemObjective) integrateInitial() {
	nodes := field.Nodes(side.Min, side.Max, 4097)
	for _, pair := range findJumps(o.initial) {
		nodes = append(nodes, pair[0], pair[1])
	}
	slices.Sort(nodes)
	nodes = slices.Compact(nodes)
	sums := make([]float64, len(o.Units))
	o.potentials = make([]law.Sampled, len(sums))
	for i, x := range nodes {
		for _, share := range []float64{0.5 - 0.5/math.Sqrt(3), 0.5 + 0.5/math.Sqrt(3)} { // Gauss's
			width := x - nodes[max(i-1, 0)]
			floats.AddScaled(sums, width/2, o.initial(x-share*width))
		}
		for k, sum := range sums {
			o.potentials[k] = law.Sampled{Knots: nodes, Values: append(o.potentials[k].Values, sum)}
		}
	}
	// The first outputs are the anchored kinks alone, so the constant is chosen to suit them.
	for k, potential := range o.potentials {
		start := 0.0
		for _, a := range o.anchors(o.problem) {
			start += a.Sizes[k] * math.Abs(side.Min-a.X)
		}
		floats.AddConst(start, potential.Values)
	}
}

// initialAt returns the potentials at the first time, and then their slopes.
func (o *systemObjective) initialAt(x float64) []float64 {
	nodes := o.potentials[0].Knots
	i, _ := slices.BinarySearch(nodes, x)
	from := nodes[max(i-1, 0)]
	targets := o.initial((from + x) / 2) // the midpoint rule from there, since a chord would bend too little
	for k := range targets {
		targets[k] = o.potentials[k].At(from) + (x-from)*targets[k]
	}
	return append(targets, o.initial(x)...)
}

func (o *systemObjective) newTerms() []*stack.ResidualTerm {
	e, m := o.systemEquation, len(o.Units)
	const slopeWeight = 0.1 // of the initial state, beside its integral
	o.lawTerm = e.unknowns.newTerm("law", mlp.Full, e.residuals)
	o.lawTerm.Count = e.outputs()
	o.lawTerm.PerStage = func(stage int) (float64, mlp.Channels) {
		if e.viscosities[stage] == 0 {
			return 1, mlp.Gradient
		}
		return 1, mlp.Full
	}
	o.initialTerm = e.unknowns.newTerm("initial state", mlp.Slope, func(r []dual.Number, s *stack.Sample) {
		for k, targets := 0, o.initialTargets[s.Index]; k < m; k++ {
			r[k], r[m+k] = dual.Shift(-targets[k], s.Jets[k].U), dual.Scale(slopeWeight, dual.Shift(-targets[m+k], s.Jets[k].X))
		}
	})
	o.initialTerm.Count, o.initialTerm.Weight = 2*m, 10
	o.readingTerm, o.backgroundTerm, o.wallTerm, o.seamTerm = newComponentTerm(e, "readings"), newComponentTerm(e, "background"), newWallTerm(e), newSeamTerm(e)
	o.readingTerm.Weight, o.readingTerm.Threshold = 0.025, 0.05
	o.backgroundTerm.Weight, o.backgroundTerm.Threshold = 0.2, 0.05

	// An error in a flow counts as the error in the state that waves make of it.
	perFlow := 1 / math.Pow(max(topSpeed(o.speeds), 0.05), 2)
	o.lawTerm.Weight, o.wallTerm.Weight, o.seamTerm.Weight = o.settings.Lambda*perFlow*0.1, 0.1*perFlow, 0.1*perFlow
	o.lawTerm.Threshold = 0.02 / math.Sqrt(perFlow)
	terms := []*stack.ResidualTerm{o.lawTerm, o.initialTerm, o.readingTerm.ResidualTerm, o.backgroundTerm.ResidualTerm, o.wallTerm, o.seamTerm}
	for _, end := range o.problem.Ends() {
		if len(end.State) > 0 || end.Kind != law.Wall && o.initial != nil && (end.Known() || len(o.problem.Readings) == 0) {
			term := newSystemEnd(e, o.problem, end)
			term.Weight, term.Threshold = 0.03, 0.05
			o.ends, terms = append(o.ends, term), append(terms, term.ResidualTerm)
		}
	}
	if len(e.unknowns) > 0 {
		terms = append(terms, e.unknowns.priorTerm())
	}
	return terms
}

func (o *systemObjective) start() []float64 {
	params := make([]float64, o.loss.Len())
	o.stack.Init(params[:o.stack.Len()], o.settings.Start, o.settings.Seed)
	return params
}

func (o *systemObjective) set(params []float64) {
	for i, value := range params[o.stack.Len():] {
		o.unknowns[i].value = value
	}
}

// renew lets the viscosities fall. Early on, much picks the physical fronts. Later, little leaves a contact sharp.
func (o *systemObjective) renew(params []float64, step int) {
	const fallingShare = 0.8 // of the run
	s := o.settings
	o.lagged = append(o.lagged[:0], params...)
	done, steps := s.phase(step)
	last := cmp.Or(s.ShockViscosity, lastSystemViscosity)
	falling := last * math.Pow(firstSystemViscosity/last, max(0, 1-float64(done)/(fallingShare*float64(steps))))
	for stage := range o.viscosities {
		switch {
		case s.Viscosities != nil:
			o.viscosities[stage] = s.Viscosities[stage] * o.viscosity()
		case s.Kinks > 0:
			o.viscosities[stage] = max(o.speeds.Length(), topSpeed(o.speeds)) * falling * math.Pow(3, float64(s.Blocks-stage))
		}
	}
}

// evaluate returns a function of the last stage's outputs at scaled points.
func (o *systemObjective) evaluate(params []float64, points []field.Point, channels mlp.Channels, value func(*stack.Sample) float64) []float64 {
	o.set(params)
	return evaluation{stack: o.stack, params: params, stage: o.settings.Blocks, channels: channels, threads: o.settings.Threads,
		ofAll: func(jets []dual.Jet, at field.Point) float64 { return value(o.sampleAt(jets, at, o.settings.Blocks)) }}.at(points)
}

func (o *systemObjective) outline(params []float64, points []field.Point) [][]float64 {
	slopes := make([][]float64, len(o.Units))
	for k := range slopes {
		slopes[k] = evaluation{stack: o.stack, params: params, stage: o.settings.Blocks, channels: mlp.Slope, threads: o.settings.Threads,
			ofAll: func(jets []dual.Jet, _ field.Point) float64 { return jets[k].X }}.at(points)
	}
	return slopes
}

// residualSizes returns the norm of the law's residuals, as a state.
func (o *systemObjective) residualSizes(params []float64, points []field.Point) []float64 {
	return o.evaluate(params, points, mlp.Full, func(s *stack.Sample) (size float64) {
		r := make([]dual.Number, o.outputs())
		o.residuals(r, s)
		for _, each := range r {
			size = math.Hypot(size, each.Real)
		}
		return size / max(topSpeed(o.speeds), 0.05)
	})
}

func (o *systemObjective) drawData(count, collocation int, rng *rand.Rand) {
	o.drawDataApart(count, count, rng)
}

func (o *systemObjective) drawDataApart(conditions, readings int, rng *rand.Rand) {
	spread := func(count int, point func(s float64) field.Point) (points []field.Point) {
		for i := range count {
			points = append(points, point(alongSide((float64(i)+rng.Float64())/float64(count))))
		}
		return points
	}
	alongEnd := func(x float64) []field.Point {
		return spread((conditions+2)/3, func(t float64) field.Point { return field.Point{T: t, X: x} })
	}
	if o.initial != nil {
		o.initialTerm.Points, o.initialTargets = spread(conditions, func(x float64) field.Point { return field.Point{T: side.Min, X: x} }), o.initialTargets[:0]
		for _, at := range o.initialTerm.Points {
			o.initialTargets = append(o.initialTargets, o.initialAt(at.X))
		}
	}
	o.readingTerm.set(drawSome(o.readings, readings, rng))
	o.backgroundTerm.set(o.drawBackground(readings, rng))

	// The law must hold on the ends themselves, or a thin layer would undo their conditions.
	onEnd := func(points []field.Point) []field.Point {
		for _, at := range points {
			o.sampler.points, o.sampler.weights = append(o.sampler.points, at), append(o.sampler.weights, 0.05/float64(len(points)))
		}
		return points
	}
	if o.settings.Lambda == 0 {
		onEnd = slices.Clone
	}
	o.wallTerm.Points, o.seamTerm.Points = o.wallTerm.Points[:0], o.seamTerm.Points[:0]
	for _, end := range o.problem.Ends() {
		if end.Kind == law.Wall {
			o.wallTerm.Points = append(o.wallTerm.Points, onEnd(alongEnd(-end.Inward))...)
		}
	}
	if o.Domain.Periodic {
		for _, at := range onEnd(slices.Concat(alongEnd(side.Min), alongEnd(side.Min))) {
			o.seamTerm.Points = append(o.seamTerm.Points, at, field.Point{T: at.T, X: side.Max})
		}
	}
	for _, end := range o.ends {
		points := onEnd(alongEnd(-end.side.Inward))
		slopes, inside := o.outline(o.lagged, points), make([][]float64, len(points))
		for i, at := range points {
			u := make([]dual.Number, len(slopes))
			o.conserved(u, func(k int) dual.Number { return dual.Const(slopes[k][i]) }, at.X)
			for _, variable := range u {
				inside[i] = append(inside[i], variable.Real)
			}
		}
		o.set(o.lagged)
		end.update(points, inside, o.named())
	}
}

// drawSome returns all the samples, or else count of them by systematic sampling.
func drawSome(samples []systemSample, count int, rng *rand.Rand) []systemSample {
	if len(samples) <= count {
		return samples
	}
	drawn := make([]systemSample, count)
	for i := range drawn {
		drawn[i] = samples[int((float64(i)+rng.Float64())/float64(count)*float64(len(samples)))%len(samples)]
	}
	return drawn
}

func (o *systemObjective) drawBackground(count int, rng *rand.Rand) (samples []systemSample) {
	for i := 0; i < count && o.background != nil; i++ {
		at, k := field.Point{T: alongSide(rng.Float64()), X: alongSide((float64(i) + rng.Float64()) / float64(count))}, i%len(o.background)
		t, x := o.place(at)
		samples = append(samples, systemSample{at, k, o.background[k].Interpolate(field.Point{T: t, X: x})})
	}
	return samples
}

func (o *systemObjective) holdsBack() bool { return len(o.heldBack) > 0 }

func (o *systemObjective) joinHeldBack() { o.readings, o.heldBack = o.samples(o.problem), nil }

func (o *systemObjective) model(params []float64) *Model {
	o.set(params)
	o.renew(params, o.settings.Steps)
	scaling := o.systemScaling
	scaling.Components = slices.Clone(scaling.Components)
	for k := range scaling.Components {
		scaling.Components[k].Positive = scaling.Components[k].Positive && o.settings.Clip
	}
	m := &Model{stack: o.stack, content: modelContent{
		frame: o.frame, network: o.network, System: &scaling, Parameters: o.named(), Weights: slices.Clone(params[:o.stack.Len()]),
	}}
	for _, scaled := range o.viscosities {
		m.content.Viscosities = append(m.content.Viscosities, scaled/o.viscosity())
	}
	m.law = system.WithFloor(o.problem.Law, o.Floor)
	return m
}
