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
	// Problem is Stated, resolved.
	system.Problem
	Stated system.Problem
	Fit    []string
	// Whole, unless nil, is the task of which this one is a restatement.
	Whole *Task
	// Measured holds the readings in the domain, in order of quantity, position and time. Outside counts the others.
	Measured []system.Reading
	Outside  int
	// Readings holds the same as readings of components. See [Task.Convert].
	Readings []Reading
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
	t := Task{Stated: p.Problem, Fit: p.Fit}
	t.Problem, _ = p.Resolved() // It is valid.
	t.Measured = slices.DeleteFunc(slices.Clone(p.Readings), func(r system.Reading) bool {
		return !p.Domain.Contains(r.T, r.X)
	})
	t.Outside = len(p.Readings) - len(t.Measured)
	names := t.Meter().Names()
	slices.SortFunc(t.Measured, func(a, b system.Reading) int {
		if a.Component != b.Component {
			return slices.Index(names, a.Component) - slices.Index(names, b.Component)
		}
		return cmp.Or(cmp.Compare(a.X, b.X), cmp.Compare(a.T, b.T), cmp.Compare(a.Value, b.Value),
			cmp.Compare(a.Noise, b.Noise))
	})
	t.Convert(nil)
	return t, nil
}

// Convert sets the Readings. One of a derived quantity becomes one of the last component on which that depends. The
// others are then as an estimate has them at each reading or, if that is nil, at their means.
func (t *Task) Convert(estimate system.Rows) {
	meter := t.Meter()
	names, usual := meter.Names(), system.Typical(t.Law, law.Values(t.Params()))
	w, counts := slices.Clone(usual), make([]float64, len(usual))
	t.Readings = make([]Reading, len(t.Measured))
	quantity, component := -1, 0
	for i, r := range t.Measured {
		if quantity < 0 || r.Component != names[quantity] {
			quantity = slices.Index(names, r.Component)
			component = slices.Max(append(meter.DependsOn(quantity), 0))
		}
		at := field.Point{T: r.T, X: r.X}
		copy(w, usual)
		for k := range estimate {
			w[k] = estimate[k][i]
		}
		before := w[component]
		meter.Set(quantity, component, r.Value, w, at)
		if math.IsNaN(w[component]) {
			w[component] = before
		}
		t.Readings[i] = Reading{at, component, w[component]}
		counts[component]++
		usual[component] += (w[component] - usual[component]) / counts[component]
	}
}

// Points returns the places of the readings.
func Points(readings []Reading) []field.Point {
	points := make([]field.Point, len(readings))
	for i, r := range readings {
		points[i] = r.Point
	}
	return points
}

// HeldBack marks a share of the readings: one from each of some equal runs. The choice is the same for every
// seed and method, so that their scores compare.
func (t Task) HeldBack(share float64) []bool {
	const fewest = 100 // below which each reading is too precious to spare
	marked := make([]bool, len(t.Readings))
	if share == 0 || len(marked) < fewest {
		return marked
	}
	rng := rand.New(rand.NewPCG(0, 0))
	for run := range slices.Chunk(marked, int(min(math.Round(1/share), float64(len(marked))))) {
		run[rng.IntN(len(run))] = true
	}
	counts := map[int]int{}
	for _, r := range t.Readings {
		counts[r.Component]++
	}
	for i, r := range t.Readings { // So is each of a few gaugings among many levels.
		marked[i] = marked[i] && counts[r.Component] >= fewest/5
	}
	return marked
}

// HoldBack parts the readings as HeldBack marks them.
func (t Task) HoldBack(share float64) (kept, heldBack []Reading) {
	marked := t.HeldBack(share)
	if !slices.Contains(marked, true) {
		return t.Readings, nil
	}
	kept = make([]Reading, 0, len(t.Readings))
	for i, r := range t.Readings {
		if marked[i] {
			heldBack = append(heldBack, r)
		} else {
			kept = append(kept, r)
		}
	}
	return kept, heldBack
}

// FitsViscosity reports whether the viscosity is unknown.
func (t Task) FitsViscosity() bool { return fitsViscosity(t.Problem, t.Fit) }

// Parameters returns the law's, and the viscosity if it is fitted.
func (t Task) Parameters() []law.Param {
	params := t.Params()
	if t.FitsViscosity() {
		params = append(params, law.Param{Name: system.Viscosity, Value: t.Viscosity, Positive: true})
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
		t.Viscosity = all[system.Viscosity]
		delete(all, system.Viscosity)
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
