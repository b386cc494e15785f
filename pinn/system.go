package pinn

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/system"
	"github.com/stackpinn/stackpinn/train"
)

// SystemProblem is a hyperbolic system and what is known of its solution. It needs
// readings or an initial state. docs/systems.md describes the loss.
type SystemProblem struct {
	system.Problem

	// Readings are measurements in the domain, of any components at any places.
	Readings []system.Reading
	// Fit names the unknown parameters of the law. Their values are first guesses.
	Fit []string
}

// MostComponents is the most that a system may have.
const MostComponents = 8

// SolveSystem trains a model of p with the settings of [SharpSystem].
func SolveSystem(ctx context.Context, p SystemProblem) (*Result, error) {
	return TrainSystem(ctx, p, SharpSystem(p), Hooks{})
}

// TrainSystem is [Train] for a system, which is always in potential form and in one window of
// time. The verdict's misfits are shares of each component's range. See [Model.Component].
func TrainSystem(ctx context.Context, p SystemProblem, s Settings, hooks Hooks) (*Result, error) {
	if scalar, ok := p.scalar(); ok {
		return run(ctx, scalar, s, hooks)
	}
	return run(ctx, p, s, hooks)
}

// System returns p as a system of one component.
func (p Problem) System() SystemProblem {
	return SystemProblem{system.FromScalar(p.Problem), system.FromScalarReadings(p.Readings), p.Fit}
}

func (p SystemProblem) scalar() (Problem, bool) {
	l, ok := p.Scalar()
	scalar := Problem{Problem: l, Fit: p.Fit}
	for i := 0; ok && i < len(p.Readings); i++ {
		r := p.Readings[i]
		scalar.Readings = append(scalar.Readings, law.Reading{T: r.T, X: r.X, U: r.Value})
	}
	return scalar, ok
}

// SharpSystem returns the default settings for p, which may improve from one release to
// the next: one small kinked stage, trained by Levenberg–Marquardt.
func SharpSystem(p SystemProblem) Settings {
	if scalar, ok := p.scalar(); ok {
		return Sharp(scalar)
	}
	s := Settings{
		Form: Potential, BaseWidths: []int{16, 16, 16}, BlockWidths: []int{16, 16}, Kinks: 2,
		Start: stack.Start{Alpha: 0.1, Widen: 2}, Lambda: 1,
		Optimizer: LevenbergMarquardt, Rate: 0.01, FinalRate: 1e-5, Steps: 16_000, StopEarly: true,
		PhysicsPoints: 256, DataPoints: 128, Adaptive: true,
		GaussNewton: GaussNewton{Iterations: 300, FirstPoints: 400, Points: 1200, ConditionPoints: 96, RedrawEvery: 2, Focus: 0.3, Goal: 1e-6},
		HoldBack:    0.05, Clip: true, Lean: true, Seed: 1,
	}
	if p.Validate() != nil {
		return s
	}
	if frame := newSystemFrame(p); frame.staysSmooth(p) {
		s.Kinks = 0
	} else if len(frame.jumps(p)) == 0 || frame.reflects(p) {
		s.Kinks = 6
	}
	return s
}

// PreciseSystem returns settings for p that take minutes: a larger network, more points and more iterations.
func PreciseSystem(p SystemProblem) Settings {
	if scalar, ok := p.scalar(); ok {
		return Precise(scalar)
	}
	s := SharpSystem(p)
	g := &s.GaussNewton
	s.BaseWidths, s.ShockViscosity = []int{20, 20, 20}, lastSystemViscosity/10
	g.Iterations, g.FirstPoints, g.Points, g.ConditionPoints, g.Goal = 3*g.Iterations, 2*g.FirstPoints, 2*g.Points, 2*g.ConditionPoints, 1e-9
	return s
}

// Validate reports the first thing that keeps p from being trained on.
func (p SystemProblem) Validate() error {
	if scalar, ok := p.scalar(); ok {
		return scalar.Validate()
	}
	if err := p.Problem.Validate(); err != nil {
		return err
	}
	if i, err := p.ValidateReadings(p.Readings); err != nil {
		return fmt.Errorf("reading %d: %w", i+1, err)
	}
	switch m := len(p.Law.Components()); {
	case m > MostComponents:
		return fmt.Errorf("the system has %d components, past the limit of %d; use finite volumes", m, MostComponents)
	case len(p.Readings) == 0 && len(p.Initial) == 0:
		return errors.New("there are no readings and no initial state to train on; give one of them")
	case len(p.Readings) == 0 && len(p.Fit) > 0:
		return fmt.Errorf("there are no readings to fit %s to; give readings or fit nothing", p.Fit[0])
	}
	return inverse.CheckFit(p.Fit, p.Law.Params(), "law")
}

func (p SystemProblem) defaults() Settings { return SharpSystem(p) }

// stated reports whether the conditions fix the solution, for given parameters.
func (p SystemProblem) stated() bool {
	return len(p.Initial) > 0 && (len(p.Readings) == 0 || !slices.ContainsFunc(p.Ends(), func(e system.Side) bool { return !e.Known() }))
}

// fingerprints samples the law and the conditions, since they may be functions.
func (p SystemProblem) fingerprints() (func(Settings) string, error) {
	const samples = 1025
	hash, f, e := sha256.New(), newSystemFrame(p), system.NewEvaluator(p.Law)
	for _, r := range f.samples(p) {
		stored.WriteBits(hash, r.T, r.X, float64(r.component), r.value)
	}
	u, out := make([]float64, len(f.Centres)), make([]float64, len(f.Centres))
	for i, at := range lattice(samples) {
		t, x := f.place(at)
		for k := range u {
			u[k] = f.Centres[k] + f.Units[k]*math.Sin(float64(i*(k+1)))/4
		}
		e.Flux(out, u, t, x)
		stored.WriteBits(hash, out...)
		e.Source(out, u, t, x)
		stored.WriteBits(hash, out...)
		p.Initial.Ordered(p.Law).At(out, x)
		stored.WriteBits(hash, out...)
		for _, end := range p.Ends() {
			end.State.Ordered(p.Law).At(out, t)
			stored.WriteBits(hash, append(out, float64(end.Kind))...)
		}
	}
	problem := stored.Digest(hash.Sum(nil), stored.Domain(p.Domain), system.Names(p.Law), stored.Params(p.Law.Params()), slices.Sorted(slices.Values(p.Fit)))
	return func(s Settings) string { return stored.Digest(problem, stored.Text(s.Fingerprint())) }, nil
}

func (p SystemProblem) solve(ctx context.Context, s Settings, c *checkpoint, hooks Hooks) (*Result, error) {
	if s.Form != Potential || s.Howard {
		return nil, errors.New("a system is solved in potential form alone, without Howard's stages; start from the default settings")
	}
	var notices notice.List
	if len(p.Fit) > 0 && s.Lean && p.stated() {
		if hooks.Resume == nil {
			var err error
			if c.Start, err = p.searchParameters(ctx); err != nil {
				return nil, err
			}
		}
		if c.Start != nil {
			p.Values = c.Start.Parameters
			notices.Notef(notice.Leaned, "the network started from the parameters that a wide search by finite volumes found, and leans on their solution")
		}
	}
	o, err := newSystemObjective(ctx, p, s, c.Start)
	if err != nil {
		return nil, err
	}
	result, err := o.solve(ctx, c, hooks)
	if err != nil && !errors.Is(err, train.ErrDiverged) {
		return nil, err
	}
	result.NextSensor = math.NaN()
	if err := result.reviewSystem(ctx, p); err != nil {
		return nil, err
	}
	if s.Bands {
		notices.Warnf(notice.NoBand, "there is no band: bands do not yet apply to systems")
	}
	if len(p.Readings) > 0 && (!p.stated() || len(p.Fit) > 0) {
		notices.Notef(notice.NoClassical, "4D-Var and its bands do not yet apply to systems, so there is no classical rival to compare with")
	}
	result.Verdict.Notices = append(result.Verdict.Notices, notices...)
	return result, err
}
