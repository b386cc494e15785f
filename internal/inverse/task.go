package inverse

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// Task is a valid problem.
type Task struct {
	system.Problem
	Fit []string
	// Readings are those in the domain, in order of component, position and time. Outside
	// counts the others.
	Readings []Reading
	Outside  int
}

// Reading is a measurement of the component with the given index.
type Reading struct {
	field.Point
	Component int
	Value     float64
}

// State validates p.
func (p Problem) State() (Task, error) {
	if err := p.Validate(); err != nil {
		return Task{}, err
	}
	t := Task{Problem: p.Problem, Fit: p.Fit, Readings: make([]Reading, 0, len(p.Readings))}
	names := system.Names(p.Law)
	for _, r := range p.Readings {
		if p.Domain.Contains(r.T, r.X) {
			t.Readings = append(t.Readings, Reading{field.Point{T: r.T, X: r.X}, slices.Index(names, r.Component), r.Value})
		}
	}
	t.Outside = len(p.Readings) - len(t.Readings)
	slices.SortFunc(t.Readings, func(a, b Reading) int {
		return cmp.Or(a.Component-b.Component, cmp.Compare(a.X, b.X), cmp.Compare(a.T, b.T), cmp.Compare(a.Value, b.Value))
	})
	return t, nil
}

// Points returns the places of the readings.
func Points(readings []Reading) []field.Point {
	points := make([]field.Point, len(readings))
	for i, r := range readings {
		points[i] = r.Point
	}
	return points
}

// HoldBack sets aside a share of the readings: one from each of some equal runs. The choice is
// the same for every seed and method, so that their scores compare.
func (t Task) HoldBack(share float64) (kept, heldBack []Reading) {
	const fewest = 100 // below which each reading is too precious to spare
	if share == 0 || len(t.Readings) < fewest {
		return t.Readings, nil
	}
	rng := rand.New(rand.NewPCG(0, 0))
	length := int(min(math.Round(1/share), float64(len(t.Readings))))
	kept = make([]Reading, 0, len(t.Readings))
	for run := range slices.Chunk(t.Readings, length) {
		chosen := rng.IntN(len(run))
		kept = append(append(kept, run[:chosen]...), run[chosen+1:]...)
		heldBack = append(heldBack, run[chosen])
	}
	return kept, heldBack
}

// FitsViscosity reports whether the viscosity is unknown.
func (t Task) FitsViscosity() bool { return fitsViscosity(t.Problem, t.Fit) }

// Parameters returns the law's, and the viscosity if it is fitted.
func (t Task) Parameters() []law.Param {
	params := t.Params()
	if t.FitsViscosity() {
		params = append(params, law.Param{Name: Viscosity, Value: t.Viscosity, Positive: true})
	}
	return params
}

// Named returns the values of [Task.Parameters] by name.
func (t Task) Named() map[string]float64 {
	values := map[string]float64{}
	for _, param := range t.Parameters() {
		values[param.Name] = param.Value
	}
	return values
}

// With returns the task at other values of some of its [Task.Parameters].
func (t Task) With(values map[string]float64) Task {
	all := t.Named()
	maps.Copy(all, values)
	if t.FitsViscosity() {
		t.Viscosity = all[Viscosity]
		delete(all, Viscosity)
	}
	t.Values = all
	return t
}

// Conditioned reports whether the conditions fix the solution, for given parameters. Without
// readings, an end of which nothing is known counts as open.
func (t Task) Conditioned() bool {
	unknown := slices.ContainsFunc(t.Ends(), func(e system.Side) bool { return !e.Known() })
	return len(t.Initial) > 0 && (!unknown || len(t.Readings) == 0)
}

// FullyStated reports whether the law and the conditions leave nothing to the readings.
func (t Task) FullyStated() bool { return t.Conditioned() && len(t.Fit) == 0 }

// Single reports whether the law is one equation, which has a theory that systems lack.
func (t Task) Single() bool {
	_, ok := t.Scalar()
	return ok
}

// KeepsRange reports whether the maximum principle holds. See [law.Problem.KeepsRange].
func (t Task) KeepsRange() bool {
	p, ok := t.Scalar()
	return ok && p.KeepsRange()
}
