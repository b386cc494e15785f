// Package training fits a stack to residuals. It draws the collocation points, runs the
// optimizers, and marches through windows of time. It knows no equation: an [Objective]
// supplies that.
package training

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"golang.org/x/exp/stats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/train"
)

// Objective is what a [Trainer] needs of an equation and its data. Its domain is the
// square [-1, 1]², unless it is a [Region].
type Objective interface {
	// Stack returns the network, and Terms the parts of the loss. The first term is
	// taken at the collocation points.
	Stack() *stack.Stack
	Terms() []*stack.ResidualTerm
	// Start returns the first parameters.
	Start() []float64
	// Renew updates the lagged coefficients, which count as constants in the gradient.
	// Progress runs from 0 to 1 over a run.
	Renew(params []float64, progress float64)
	// Draw replaces the points of every term but the first, and may add collocation points.
	Draw(b Batch, collocation *Points, rng *rand.Rand)
	// Reached reports whether the residual and the misfit are below a goal.
	Reached(params []float64, goal float64) bool
}

// Region is an [Objective] with a domain of its own.
type Region interface {
	// Collocate returns about count points of it.
	Collocate(count int, rng *rand.Rand) Points
}

// Fronted is an [Objective] on the square whose solution may have fronts. Adaptive sampling needs one.
type Fronted interface {
	// States returns each state at the points. The sampler looks for fronts in them.
	States(params []float64, points []field.Point) [][]float64
	// Residuals returns the size of the equation's residual at the points.
	Residuals(params []float64, points []field.Point) []float64
}

// Tried is an [Objective] that is put to the test part of the way through a run.
type Tried interface {
	// TestHeldBack scores the readings that do not train yet, and JoinHeldBack lets them.
	TestHeldBack(params []float64) HeldBackTest
	JoinHeldBack()
	// Converged reports whether more steps of a gradient method would gain little.
	Converged(params []float64) bool
}

// Batch says how many points an [Objective] draws.
type Batch struct {
	Collocation int // already drawn
	Data        int // on the conditions and, unless Exhaustive, the readings
	// Exhaustive is for Gauss–Newton steps. They take each reading, up to Readings.
	Exhaustive bool
	Readings   int
}

// HeldBackTest compares the root mean square misfits of held-back and other readings.
type HeldBackTest struct {
	Readings int     `json:"readings"`
	HeldBack float64 `json:"held_back"`
	Trained  float64 `json:"trained"`
}

// State is all that a run needs to continue with the same bits. A new run starts from
// the zero State, or from one that has only parameters.
type State struct {
	Main train.State `json:"state"`
	// Finish is the state of a Gauss–Newton finish, once it has begun.
	Finish *train.State `json:"finish,omitempty"`
	Memory Memory       `json:"memory"`
}

// Course is how a run went.
type Course struct {
	History    []train.Progress `json:"history"`
	Steps      int              `json:"steps"`      // with any Gauss–Newton iterations
	Iterations int              `json:"iterations"` // those alone
	Converged  bool             `json:"converged"`  // so early that some steps were left out
	LBFGS      *optim.Finish    `json:"lbfgs,omitempty"`
}

// Residual returns the root of the loss near the end, which sums the residuals of the equation and
// its conditions. It is a median, since one point inside a front can rule the loss of a step.
func (c Course) Residual() float64 {
	const share = 8 // the last eighth counts
	if len(c.History) == 0 {
		return math.NaN()
	}
	var losses []float64
	for _, p := range c.History[len(c.History)-1-len(c.History)/share:] {
		losses = append(losses, p.Loss)
	}
	return math.Sqrt(stats.Median(losses))
}

// Hooks watch and save a run. Each may be nil.
type Hooks struct {
	Progress func(train.Progress)
	// Save is called whenever the State is one to continue from.
	Save func() error
}

// Trainer takes a loss through the optimizers, on points drawn afresh at each step.
type Trainer struct {
	objective Objective
	tried     Tried // or nil
	settings  Settings
	loss      *stack.Loss
	sampler   sampler
	state     *State
}

// New returns a trainer that advances state. It reports a loss that is too large
// for its optimizer.
func New(o Objective, s Settings, state *State) (*Trainer, error) {
	var terms []stack.Term
	for _, term := range o.Terms() {
		terms = append(terms, term)
	}
	t := &Trainer{objective: o, settings: s, state: state, loss: stack.NewLoss(o.Stack(), 0, terms...)}
	t.tried, _ = o.(Tried)
	t.sampler.region, _ = o.(Region)
	t.loss.Penalty, t.loss.Threads, t.loss.Mixed = s.Penalty, s.Threads, s.Mixed
	if s.Method == LevenbergMarquardt || s.GaussNewton.Finish {
		if _, err := optim.NewLevenbergMarquardt(t.loss.Len()); err != nil {
			return nil, err
		}
	}
	return t, nil
}

// Fits reports whether the state has the shape of the loss, and so can be continued.
func (t *Trainer) Fits() bool {
	m := t.state.Memory
	vectors := [][]float64{t.state.Main.Params, m.Renewed, m.Adapted}
	if t.state.Finish != nil {
		vectors = append(vectors, t.state.Finish.Params)
	}
	return !slices.ContainsFunc(vectors, func(v []float64) bool { return v != nil && len(v) != t.loss.Len() })
}

// Inherit takes a state that another loss left, and reports whether it can go on from its step:
// its parameters must do about as well as they did. Otherwise the run starts again, from those
// parameters if they have the shape.
func (t *Trainer) Inherit() bool {
	const worse = 10
	main := t.state.Main
	if !t.Fits() {
		*t.state = State{}
		return false
	}
	if main.Params == nil {
		return true
	}
	if t.state.Finish != nil {
		main = *t.state.Finish
	}
	optimizer := 1 + t.loss.Len()
	if t.settings.Method != LevenbergMarquardt {
		optimizer = len(t.optimizer().State())
	}
	t.Restore(main.Params, t.settings.progress(t.state.Main.Step))
	loss := t.Loss(reportPoints).Eval(make([]float64, len(main.Params)), main.Params)
	continues := t.state.Main.Optimizer == nil || len(t.state.Main.Optimizer) == optimizer
	if n := len(main.History); !continues || n > 0 && !(loss <= worse*main.History[n-1].Loss) {
		*t.state = State{Main: train.State{Params: main.Params}, Memory: Memory{Tested: t.state.Memory.Tested}}
		return false
	}
	return true
}

// Restore brings the objective to where a run had it, at the given parameters and progress.
func (t *Trainer) Restore(params []float64, progress float64) {
	t.restore()
	t.objective.Renew(params, progress)
}

// Run trains from a state that [Trainer.Fits]. It returns the last good parameters,
// also beside an error that wraps [train.ErrDiverged].
func (t *Trainer) Run(ctx context.Context, hooks Hooks) ([]float64, Course, error) {
	if t.state.Main.Params == nil {
		t.state.Main.Params = t.objective.Start()
	}
	t.restore()
	run := train.Settings{Seed: t.settings.Seed, Progress: hooks.Progress}
	if hooks.Save != nil {
		run.Checkpoint = func(*train.State) error { return hooks.Save() }
	}
	course, err := t.optimize(ctx, run)
	params := t.state.Main.Params
	if err == nil && t.settings.Method != LevenbergMarquardt && t.settings.GaussNewton.Finish {
		err = t.finish(ctx, run, &course)
		params = t.state.Finish.Params
	}
	if err == nil && t.settings.LBFGS > 0 {
		params = slices.Clone(params) // The state stays one from which to repeat it.
		course.LBFGS, err = t.polish(ctx, params)
	}
	t.objective.Renew(params, 1)
	return params, course, err
}

func (t *Trainer) optimize(ctx context.Context, run train.Settings) (course Course, err error) {
	main := &t.state.Main
	switch {
	case t.settings.Method == LevenbergMarquardt:
		course.Converged, err = t.gaussNewton(ctx, main, run)
		course.Iterations = main.Step
	case t.state.Finish == nil:
		err = t.descend(ctx, run)
	}
	course.Steps, course.History = main.Step, slices.Clone(main.History)
	course.Converged = course.Converged || t.state.Memory.Converged
	return course, err
}

// descend takes steps of Adam or SOAP.
func (t *Trainer) descend(ctx context.Context, run train.Settings) error {
	s, memory := t.settings, &t.state.Memory
	run.Steps, run.Rate = s.Steps, s.rate
	run.Done = func(state *train.State) bool {
		if state.Step > 0 && state.Step == s.shortRun() && !memory.Converged && t.tried != nil {
			memory.Converged = t.tried.Converged(state.Params)
		}
		return memory.Converged
	}
	return train.Run(ctx, &t.state.Main, t.step, t.optimizer(), run)
}

func (t *Trainer) optimizer() optim.Optimizer {
	if t.settings.Method == Adam {
		return optim.NewAdam(t.loss.Len())
	}
	soap := optim.NewSOAP(t.loss.Shapes())
	soap.Beta1, soap.Beta2 = t.settings.Beta1, t.settings.Beta2
	return soap
}

// step is a [train.Objective].
func (t *Trainer) step(gradient, params []float64, step int, rng *rand.Rand) float64 {
	t.renewDue(params, step)
	t.draw(1, rng)
	return t.loss.Eval(gradient, params)
}

// draw replaces the points, with the given multiple of a step's number.
func (t *Trainer) draw(multiple int, rng *rand.Rand) {
	b := Batch{Collocation: multiple * t.settings.CollocationPoints, Data: multiple * t.settings.DataPoints}
	t.sampler.draw(b.Collocation, rng)
	t.drawData(b, rng)
}

func (t *Trainer) drawData(b Batch, rng *rand.Rand) {
	t.objective.Draw(b, &t.sampler.Points, rng)
	first := t.objective.Terms()[0]
	first.Points, first.Weights = t.sampler.At, t.sampler.Weights
}

// drawAbout replaces the points with about the given number, the same ones each time.
func (t *Trainer) drawAbout(points int) {
	each := max(t.settings.CollocationPoints, t.settings.DataPoints)
	t.draw(max(points/each, 1), t.fixedRandom())
}

func (t *Trainer) fixedRandom() *rand.Rand { return rand.New(rand.NewPCG(t.settings.Seed, 0)) }

// polish runs L-BFGS on one fixed set of points, large enough not to be overfitted.
func (t *Trainer) polish(ctx context.Context, params []float64) (*optim.Finish, error) {
	t.objective.Renew(params, 1)
	t.drawAbout(16384)
	t.loss.Mixed = false // A line search needs every digit.
	finish, err := optim.LBFGS(ctx, params, t.loss.Eval, t.settings.LBFGS)
	return &finish, err
}

// reportPoints is about how many points a loss is reported on.
const reportPoints = 2048

// Loss returns the loss on about so many fresh points, at the present lagged coefficients.
func (t *Trainer) Loss(points int) *stack.Loss {
	t.drawAbout(points)
	return t.loss
}

// TermLosses returns the loss of each name of term that has points.
func (t *Trainer) TermLosses(params []float64) (losses []stack.TermLoss) {
	terms := t.objective.Terms()
	for i, term := range t.Loss(reportPoints).Terms(params) {
		if i >= len(terms) || len(terms[i].Points) > 0 || term.Loss != 0 {
			losses = AddLoss(losses, term)
		}
	}
	return losses
}

// AddLoss adds a term's loss to that of the same name, or appends it.
func AddLoss(losses []stack.TermLoss, term stack.TermLoss) []stack.TermLoss {
	i := slices.IndexFunc(losses, func(other stack.TermLoss) bool { return other.Name == term.Name })
	if i < 0 {
		return append(losses, term)
	}
	losses[i].Loss += term.Loss
	return losses
}

// HeldBack returns the test of the held-back readings, as it was before they joined.
func (t *Trainer) HeldBack(params []float64) HeldBackTest {
	switch tested := t.state.Memory.Tested; {
	case tested != nil:
		return *tested
	case t.tried == nil:
		return HeldBackTest{}
	}
	return t.tried.TestHeldBack(params)
}
