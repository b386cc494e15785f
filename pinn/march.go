package pinn

import (
	"context"
	"errors"
	"fmt"
	"math"
	"sort"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/loss"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/internal/pinn/verdict"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/system"
	"github.com/stackpinn/stackpinn/train"
)

// march trains one network for each window of time. Most problems have a single window.
type march struct {
	whole      *plan.Survey
	settings   Settings
	classical  *loss.Classical
	checkpoint *checkpoint
	hooks      Hooks

	windows  *plan.Windows // nil for a single one
	schedule training.March

	result   *Result
	enclosed bool // whether the data fix the state
}

// window is the training of one network.
type window struct {
	plan.Window
	survey    *plan.Survey
	objective *loss.Objective
	trainer   *training.Trainer
}

func newMarch(ctx context.Context, whole *plan.Survey, s Settings, c *checkpoint, hooks Hooks) (*march, error) {
	m := &march{whole: whole, settings: s, checkpoint: c, hooks: hooks, result: newResult()}
	if c.Start != nil {
		var err error
		if m.whole, m.classical, err = c.Start.apply(ctx, whole); err != nil {
			return nil, err
		}
	}
	m.windows, m.schedule = s.schedule(m.whole)
	if c.Position == nil {
		c.Position = new(m.schedule.Begin(whole.Domain.T.Min))
	}
	m.result.Model = &Model{method: Network, domain: whole.Domain, names: system.Names(whole.Law)}
	m.result.Converged, m.result.ResumedFrom = true, c.step()
	return m, nil
}

// schedule returns how the time is cut, and the steps shared. The windows are nil if there is only one.
func (s Settings) schedule(whole *plan.Survey) (*plan.Windows, training.March) {
	// slack is how many times the planned iterations a march may take, for windows that prove too long.
	const slack = 2
	t := whole.Domain.T
	m := training.March{
		End: t.Max, Cut: func(_, _ float64) float64 { return t.Max }, Steps: s.Steps, WindowSteps: s.Steps,
	}
	if !s.March {
		return nil, m
	}
	windows, count := s.planWindows(whole)
	if count == 1 {
		return nil, m
	}
	m.Cut, m.Tolerance, m.WindowSteps = windows.Cut, s.Tolerance, s.Steps/count
	if s.optimizer() == LevenbergMarquardt {
		m.WindowSteps = min(m.WindowSteps, s.GaussNewton.Iterations)
		m.Steps = count * m.WindowSteps
		if s.Tolerance > 0 {
			m.Steps = min(slack*m.Steps, s.Steps)
		}
	}
	return windows, m
}

// planWindows returns those of a problem, and how many it is expected to take.
func (s Settings) planWindows(whole *plan.Survey) (*plan.Windows, int) {
	if !marches(whole) {
		return nil, 1
	}
	capacity, most := plan.Capacity{Crossings: 3, Variation: 2.2, Settled: 2.2}, 32
	switch {
	case !whole.Single() && !whole.Viscous():
		capacity = plan.Capacity{Crossings: 1, Variation: 2.2, Settled: 0.5} // Its waves come back.
	case s.optimizer() == LevenbergMarquardt:
		most = 8 // Each takes all its iterations.
	}
	windows, t := whole.Windows(capacity), whole.Domain.T
	m := training.March{End: t.Max, Cut: windows.Cut, Steps: min(most, s.Steps), WindowSteps: 1}
	return windows, m.Windows(m.Begin(t.Min), most)
}

// marches reports whether a problem can be solved window by window.
func marches(s *plan.Survey) bool { return len(s.Initial) > 0 && len(s.Readings) == 0 }

// run trains the windows that the checkpoint has not finished. If one diverges, the model ends with
// its last good parameters.
func (m *march) run(ctx context.Context) (*Result, error) {
	c := m.checkpoint
	for _, done := range c.Finished {
		w, err := m.open(ctx, done.Window, done.state())
		if err != nil {
			return nil, err
		}
		if !w.trainer.Fits() {
			return nil, ErrChanged
		}
		w.trainer.Restore(done.Params, 1)
		if err := m.keep(ctx, w, done); err != nil {
			return nil, err
		}
	}
	var err error
	for err == nil && c.Position.Time < m.schedule.End {
		err = m.advance(ctx)
	}
	if err != nil && !errors.Is(err, train.ErrDiverged) {
		return nil, err
	}
	m.conclude()
	return m.result, err
}

// open prepares the training of a window, which starts from the model so far.
func (m *march) open(ctx context.Context, part plan.Window, state *training.State) (*window, error) {
	w, s, model := &window{Window: part, survey: m.whole}, m.settings, m.result.Model
	s.Seed += uint64(len(model.windows)) << 32
	var err error
	if part.Domain != m.whole.Domain {
		var before func(int, []float64, []float64) []float64
		if len(model.windows) > 0 {
			before = func(k int, t, x []float64) []float64 { return model.Component(k).Field(s.Blocks, t, x).U }
		}
		if w.survey, err = m.whole.Part(ctx, part.Task(m.whole.Task, before)); err != nil {
			return nil, err
		}
		s.Steps = m.schedule.WindowSteps
		if inherited := m.checkpoint.InheritedWindows; inherited > 0 {
			s.Steps = m.settings.Steps / inherited
		}
		s.Start.Widen = max(s.Start.Widen, w.survey.Widening(m.whole))
		if s.Tolerance > 0 {
			s.GaussNewton.Goal = max(s.GaussNewton.Goal, settled*s.Tolerance/m.share(w))
		}
	}
	if w.objective, err = loss.New(w.survey, s.ofLoss(m.classical)); err != nil {
		if part.Domain.T.Min > m.whole.Domain.T.Min {
			err = fmt.Errorf("from t = %g: %w", part.Domain.T.Min, err)
		}
		return nil, fmt.Errorf("%w: %w", ErrUnsuited, err)
	}
	w.trainer, err = training.New(w.objective, s.ofTraining(w.objective), state)
	return w, err
}

// settled is the share of the tolerance at which a window needs no more training.
const settled = 0.1

// share returns the size of a window's scale beside the whole problem's.
func (m *march) share(w *window) (largest float64) {
	for k, unit := range w.survey.Scaling.Units {
		largest = max(largest, unit/m.whole.Scaling.Units[k])
	}
	return largest
}

// advance trains the next window, and keeps it unless the schedule wants it shorter.
func (m *march) advance(ctx context.Context) error {
	c := m.checkpoint
	w, done, err := m.next(ctx)
	if err != nil {
		return err
	}
	if done == nil {
		params, course, failure := w.trainer.Run(ctx, m.trainingHooks(ctx))
		if err = failure; err != nil && !errors.Is(err, train.ErrDiverged) {
			return err
		}
		done = &finishedWindow{Params: params, Memory: c.State.Memory.Clone(), Course: course}
	}
	done.Window, done.Before = w.Window, c.Position.Spent

	next, kept := training.Position{Time: w.Domain.T.Max, Pace: 1, Spent: done.Before + done.Steps}, true
	if len(c.Inherited) > 0 {
		c.Inherited = c.Inherited[1:]
	} else if m.windows != nil && err == nil {
		next, kept = m.schedule.Advance(*c.Position, done.Steps, m.share(w)*done.Residual())
	}
	if kept {
		c.Finished = append(c.Finished, *done)
		err = errors.Join(err, m.keep(ctx, w, *done))
	}
	c.Position, c.State = &next, training.State{}
	if err != nil {
		return err
	}
	return c.save(m.hooks)
}

// next opens the window at the checkpoint's position. If an earlier release has finished it, and
// well enough, it also returns that outcome.
func (m *march) next(ctx context.Context) (*window, *finishedWindow, error) {
	c, part := m.checkpoint, plan.Window{Domain: m.whole.Domain}
	if len(c.Inherited) > 0 {
		return m.inherit(ctx)
	}
	if m.windows != nil {
		part = m.windows.Over(law.Interval{Min: c.Position.Time, Max: m.windows.Cut(c.Position.Time, c.Position.Pace)})
	}
	w, err := m.open(ctx, part, &c.State)
	if err == nil && !w.trainer.Fits() {
		err = ErrChanged
	}
	return w, nil, err
}

// trainingHooks count a window's progress from the start of the run.
func (m *march) trainingHooks(ctx context.Context) (hooks training.Hooks) {
	at := *m.checkpoint.Position
	left := max(m.schedule.Windows(at, m.schedule.Steps), len(m.checkpoint.Inherited))
	if m.hooks.Progress != nil {
		hooks.Progress = func(p train.Progress) {
			m.hooks.Progress(train.Progress{Step: at.Spent + p.Step, Steps: at.Spent + left*p.Steps, Loss: p.Loss})
		}
	}
	if m.hooks.Checkpoint != nil {
		hooks.Save = func() error {
			// Among many windows, the finished ones are checkpoints enough.
			if len(m.checkpoint.Finished)+left >= 10 && ctx.Err() == nil {
				return nil
			}
			return m.checkpoint.save(m.hooks)
		}
	}
	return hooks
}

// keep adds a trained window to the result.
func (m *march) keep(ctx context.Context, w *window, done finishedWindow) error {
	r, v, o := m.result, &m.result.Verdict, w.objective
	n, err := o.Network(done.Params)
	if err != nil {
		return err
	}
	part := modelWindow{Network: n}
	if w.Domain.X != m.whole.Domain.X {
		part.beside = w.Beside
	}
	r.Model.windows, r.Model.parameters = append(r.Model.windows, part), n.Parameters

	for _, p := range done.History {
		r.History = append(r.History, train.Progress{Step: done.Before + p.Step, Steps: done.Before + p.Steps, Loss: p.Loss})
	}
	r.Steps, r.Finish = done.Before+done.Steps, done.LBFGS
	r.Iterations += done.Iterations
	r.Converged = r.Converged && done.Converged
	m.enclosed = o.Enclosed()

	// The misfit and the terms are summed here, and conclude takes their means.
	misfit := o.Misfit(done.Params) * w.survey.Ranges[0]
	if len(r.Model.windows) > 1 {
		misfit = math.Hypot(v.Misfit, misfit)
	}
	v.Misfit = misfit
	for _, term := range w.trainer.TermLosses(done.Params) {
		v.Terms = training.AddLoss(v.Terms, term)
	}
	if test := w.trainer.HeldBack(done.Params); test.Readings > 0 {
		v.HeldBack, v.HeldBackMisfit = test.Readings, test.HeldBack*w.survey.Ranges[0]
		v.Notices = append(v.Notices, verdict.CheckHeldBack(test)...)
	}
	m.paintResidual(o.ResidualMap(done.Params), w.Domain)
	r.StandardErrors = o.StandardErrors(ctx, w.trainer, done.Params)
	return nil
}

// paintResidual puts a window's residual into the map of the whole domain.
func (m *march) paintResidual(own *field.Field, of law.Domain) {
	v, d := &m.result.Verdict, m.whole.Domain
	if of == d {
		v.Residual = own
		return
	}
	if v.Residual == nil {
		v.Residual = field.New(field.Nodes(d.T.Min, d.T.Max, 2*len(own.T)-1), field.Centres(d.X.Min, d.X.Max, len(own.X)))
	}
	for i, at := range v.Residual.Points() {
		if of.Contains(at.T, at.X) {
			v.Residual.U[i] = own.At(sort.SearchFloat64s(own.T, at.T), min(sort.SearchFloat64s(own.X, at.X), len(own.X)-1))
		}
	}
}

func (m *march) conclude() {
	v, count := &m.result.Verdict, float64(len(m.result.Model.windows))
	v.Misfit /= math.Sqrt(count)
	for i := range v.Terms {
		v.Terms[i].Loss /= count
	}
	if m.checkpoint.Retrained {
		v.Notices.Notef(notice.EarlierDefaults, "the checkpoint's weights do not suit today's method, so they were "+
			"trained again")
	}
}
