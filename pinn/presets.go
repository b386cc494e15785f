package pinn

import (
	"context"

	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/stack"
)

// Paper returns the method as the paper's text gives it, for any problem: three
// blocks in strong form, the penalty Σα², and 15,000 steps of Adam. It never changes.
func Paper(Problem) Settings {
	return Settings{
		Form:   Strong,
		Blocks: 3, BaseWidths: []int{30, 30, 30}, BlockWidths: []int{40, 40, 40},
		Start:  stack.Start{Alpha: 0.1},
		Lambda: 0.1, Penalty: stack.Penalty{Weight: 1, Power: 2},
		Optimizer: Adam, Rate: 1e-3, FinalRate: 1e-3, Steps: 15_000,
		PhysicsPoints: 512, DataPoints: 256,
		Seed: 1,
	}
}

// SharpSystem returns the default settings for p, which may improve from one release to the next.
// A short pilot run by finite volumes tells whether its solution is smooth, and whether it is too
// much for one network and must march in time.
func SharpSystem(p SystemProblem) Settings { return preset(p, sharp) }

// PreciseSystem returns settings for p that take minutes, all in float64: more steps of SOAP, or a
// larger network with more points and iterations.
func PreciseSystem(p SystemProblem) Settings { return preset(p, precise) }

// Sharp is [SharpSystem] for one equation.
func Sharp(p Problem) Settings { return SharpSystem(p.System()) }

// Precise is [PreciseSystem] for one equation.
func Precise(p Problem) Settings { return PreciseSystem(p.System()) }

// preset leaves it to the training to report a problem that is not valid.
func preset(p SystemProblem, choose func(context.Context, *plan.Survey) Settings) Settings {
	ctx := context.Background()
	survey, err := p.survey(ctx)
	if err != nil {
		return forShocks()
	}
	return choose(ctx, survey)
}

func sharp(ctx context.Context, survey *plan.Survey) Settings {
	var s Settings
	smooth := survey.Continuous() && !survey.LawBreaks()
	switch {
	case survey.Viscous() && !smooth:
		s = forViscousFronts()
	case survey.Viscous():
		s = forSmoothStates()
	case !survey.Single():
		s = forCoupledWaves(survey, smooth && survey.StaysSmooth(ctx))
	case smooth && survey.StaysSmooth(ctx):
		s = forSmoothStates()
	default:
		s = forShocks()
		if marches(survey) { // Nothing but the law holds the interior.
			s.Steps, s.Lambda, s.EndShare, s.Confinement = 16_000, 0.4, 0.05, 1
		}
	}
	if _, windows := s.planWindows(survey); windows > 1 {
		s.shareAmong(windows)
	}
	return s
}

// forShocks is a stack of kinked potentials, trained by SOAP.
func forShocks() Settings {
	return Settings{
		Form:   Potential,
		Blocks: 2, BaseWidths: []int{32, 32, 32}, BlockWidths: []int{32, 32, 32}, Kinks: 7,
		Start:  stack.Start{Alpha: 0.1, Widen: 6},
		Lambda: 0.1, Entropy: 0.005, Background: 0.005, ShockViscosity: 1.5e-4,
		Optimizer: SOAP, Rate: 0.02, FinalRate: 1e-5, Steps: 32_000, StopEarly: true, Mixed: true,
		PhysicsPoints: 256, DataPoints: 128, Adaptive: true,
		GaussNewton: GaussNewton{
			Iterations: 260, FirstPoints: 400, Points: 2400, ConditionPoints: 128,
			RedrawEvery: 4, Focus: 0.5, Goal: 1e-6,
		},
		HoldBack: 0.05, Clip: true, Compare: true, Lean: true,
		Seed: 1,
	}
}

// forViscousFronts is one network in strong form, which can resolve them.
func forViscousFronts() Settings {
	s := forShocks()
	s.Form, s.Blocks, s.BaseWidths, s.Kinks = Strong, 0, []int{32, 32, 32, 32, 32}, 0
	s.Rate, s.FinalRate, s.Steps, s.PhysicsPoints, s.DataPoints = 0.01, 1e-6, 24_000, 768, 256
	return s
}

// forSmoothStates is a network small enough for Levenberg–Marquardt.
func forSmoothStates() Settings {
	s := forViscousFronts()
	s.Mixed, s.Optimizer, s.BaseWidths, s.Start.Widen = false, Auto, []int{16, 16, 16, 16, 16}, 2
	return s
}

// forCoupledWaves is one small stage, trained by Levenberg–Marquardt. Kinks are anchored at the
// jumps of the conditions, and free ones are for shocks that form or come back.
//
// Without shocks it is in strong form, whose residual also sees the short waves that a potential
// would let through. Its kinks are then the corners of the state, as at a shore.
func forCoupledWaves(survey *plan.Survey, smooth bool) Settings {
	s := Settings{
		Form:       Potential,
		BaseWidths: []int{16, 16, 16}, BlockWidths: []int{16, 16}, Kinks: 2,
		Start:     stack.Start{Alpha: 0.1, Widen: 2},
		Lambda:    1,
		Optimizer: LevenbergMarquardt, Rate: 0.01, FinalRate: 1e-5, Steps: 16_000, StopEarly: true,
		PhysicsPoints: 256, DataPoints: 128, Adaptive: true,
		GaussNewton: GaussNewton{
			Iterations: 300, FirstPoints: 400, Points: 1200, ConditionPoints: 96,
			RedrawEvery: 2, Focus: 0.3, Goal: 1e-6,
		},
		HoldBack: 0.05, Clip: true, Lean: true,
		Seed: 1,
	}
	switch {
	case smooth:
		s.Form, s.Kinks, s.Lambda = Strong, 4, 0.2
	case survey.Continuous() || survey.Reflects():
		s.Kinks = 6
	}
	return s
}

// shareAmong makes the settings those of a march through so many windows.
func (s *Settings) shareAmong(windows int) {
	const (
		eachWindow, allWindows = 4000, 48_000 // steps of SOAP
		allIterations          = 800
	)
	g := &s.GaussNewton
	s.March = true
	if s.Optimizer != LevenbergMarquardt {
		s.Steps = min(windows*eachWindow, allWindows)
		s.StopEarly = s.Optimizer == Auto // What a short run of SOAP leaves would add up over the windows.
		g.Iterations = min(g.Iterations, allIterations/windows)
		return
	}
	// A window of coupled waves is short, and suits a smaller network. A shock leaves more residual.
	s.BaseWidths, g.Points, s.Tolerance = []int{14, 14, 14}, 1000, 3e-4
	g.Iterations = min(max(3*allIterations/(2*windows), 70), 200)
	if s.Form == Potential {
		s.Tolerance = 2e-3
	}
}

func precise(ctx context.Context, survey *plan.Survey) Settings {
	s := sharp(ctx, survey)
	g := &s.GaussNewton
	s.Mixed = false
	switch s.Optimizer {
	case SOAP:
		s.Steps, s.StopEarly, s.HoldBack = 3*s.Steps, false, 0
	case LevenbergMarquardt:
		s.BaseWidths, s.ShockViscosity, s.Tolerance = []int{20, 20, 20}, 2e-8, s.Tolerance/3
		g.Iterations, g.Goal = 3*g.Iterations, 1e-9
		g.FirstPoints, g.Points, g.ConditionPoints = 2*g.FirstPoints, 2*g.Points, 2*g.ConditionPoints
	default:
		_, windows := s.planWindows(survey)
		s.BaseWidths = []int{20, 20, 20, 20, 20}
		g.Iterations, g.Goal = max(1200/windows, 300), 1e-10
		g.FirstPoints, g.Points, g.ConditionPoints = 2000, 5000, 320
	}
	return s
}
