package pinn

import (
	"context"
	"maps"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// A network's loss takes conditions that have their values beforehand, readings of components, and the law's own
// constants as unknowns. This file restates any other task in those terms, from a classical solution of it.

// A solution returns the components at points.
type solution func(points []field.Point) ([][]float64, error)

// stated returns the task that a survey's stands for.
func stated(survey *plan.Survey) inverse.Task {
	if survey.Whole != nil {
		return *survey.Whole
	}
	return survey.Task
}

// ownUnknowns returns those that a network trains beside its weights.
func ownUnknowns(t inverse.Task) []string {
	return slices.DeleteFunc(slices.Clone(t.Fit), func(name string) bool {
		own := slices.ContainsFunc(t.Law.Params(), func(p law.Param) bool { return p.Name == name })
		return !own && !(name == system.Viscosity && t.FitsViscosity())
	})
}

// needsClassical reports whether a network can take the task only after a classical fit.
func needsClassical(t inverse.Task) bool {
	derived := slices.ContainsFunc(t.Measured, func(r system.Reading) bool {
		return !slices.ContainsFunc(t.Law.Components(), func(c system.Component) bool { return c.Name == r.Component })
	})
	return !t.FullyStated() && len(t.Measured) > 0 && (derived || !t.Explicit() || len(ownUnknowns(t)) < len(t.Fit))
}

// atGuesses returns a task as a network takes it, with the unknowns at their first guesses.
func atGuesses(ctx context.Context, whole inverse.Task) (inverse.Task, error) {
	if whole.Explicit() && !needsClassical(whole) {
		return whole, nil
	}
	var solved solution
	if whole.FullyStated() {
		solved = func(points []field.Point) ([][]float64, error) {
			reference, err := godunov.Refine(ctx, whole.Problem, godunov.DefaultAccuracy(), points)
			if err != nil {
				return nil, err
			}
			return reference.Values, nil
		}
	}
	return restate(whole, whole.Problem, solved)
}

// restate returns the task with the law and the conditions of an estimate, less the edges that the task leaves
// unknown. A steady start, and an end that depends on its state, become the solution's values there. Without a
// solution they keep their rough ones.
func restate(whole inverse.Task, estimate system.Problem, solved solution) (inverse.Task, error) {
	const nodes = 2049
	t, d := whole, whole.Domain
	t.Problem, t.Whole, t.Fit, t.Steady = estimate, &whole, ownUnknowns(whole), false
	times, places := field.Nodes(d.T.Min, d.T.Max, nodes), field.Nodes(d.X.Min, d.X.Max, nodes)
	var values [][]float64
	if solved != nil {
		edges := slices.Concat(field.New(times[:1], places).Points(), field.New(times, places[:1]).Points(),
			field.New(times, places[nodes-1:]).Points())
		var err error
		if values, err = solved(append(edges, inverse.Points(whole.Readings)...)); err != nil {
			return t, err
		}
	}
	along := func(edge int, knots []float64) system.State {
		var components [][]float64
		for _, row := range values {
			components = append(components, row[edge*nodes:][:nodes])
		}
		return plan.Allowed(estimate, knots, components)
	}
	if len(whole.Initial) == 0 {
		t.Initial = nil
	} else if whole.Steady && solved != nil {
		t.Initial = along(0, places)
	}
	for i, side := range whole.Ends() {
		end := [...]*system.End{&t.Left, &t.Right}[i]
		end.State = maps.Clone(end.State)
		for name, c := range end.State {
			if _, responds := c.(system.Feedback); !responds {
				continue
			}
			end.State[name] = law.ConditionFunc(c.At)
			if solved != nil {
				end.State[name] = answer(c.(system.Feedback), along(1+i, times).Ordered(t.Law), times)
			}
		}
		if !side.Known() {
			*end = system.End{}
		}
	}
	for k := range values {
		values[k] = values[k][3*nodes:]
	}
	t.Convert(values)
	return t, nil
}

// answer returns a feedback's values for the given components.
func answer(feedback system.Feedback, components system.Conditions, times []float64) law.Condition {
	history, w := law.Sampled{Knots: times}, make([]float64, len(components))
	for _, t := range times {
		components.At(w, t)
		history.Values = append(history.Values, feedback.Given(w, t))
	}
	return history
}
