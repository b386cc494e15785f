// Package gauged holds problem files whose readings decide the answer, with what is known of that.
package gauged

import (
	"context"
	"embed"
	"fmt"
	"math"
	"slices"

	"golang.org/x/exp/stats"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/embedded"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/problemfile"
)

//go:embed files
var files embed.FS

// A Case is a problem file, and the checks of a solution.
type Case struct {
	Name string
	file string
	// values replace the first guesses.
	values map[string]float64
	checks []check
}

// A Score is an error, and the most that it may be.
type Score struct {
	What         string
	Error, Bound float64
}

// Met reports whether the error is within its bound.
func (s Score) Met() bool { return s.Error <= s.Bound }

type check func(file *problemfile.File, r *pinn.Result) []Score

// All returns the cases.
func All() []Case {
	flood := []check{constant("manning", 0.035, 0.02), discharge}
	speed := []check{constant("a", 1200, 0.002)}
	return []Case{
		{"river-depths", "river-depths", nil, flood},
		{"river-levels", "river-levels", nil, flood},
		{"river-roughness", "river-roughness", nil, []check{zones, discharge}},
		{"pipe-speed-500", "pipe-speed", map[string]float64{"a": 500}, speed},
		{"pipe-speed-2500", "pipe-speed", map[string]float64{"a": 2500}, speed},
		{"pipe-leak", "pipe-leak", nil, []check{constant("c", 0.01, 0.1), constant("xl", 650, 15.0/650)}},
		{"source", "source", nil, []check{spill}},
		{"flux", "flux", nil, []check{diagram}},
		{"corey", "corey", nil, []check{constant("a", 3, 0.05), constant("b", 1.5, 0.05), constant("M", 0.4, 0.05)}},
		{"outlier", "outlier", nil, []check{constant("free_speed", 1.5, 0.01), oneOutlier}},
	}
}

// Load returns the case's problem file.
func (c Case) Load(ctx context.Context) (*problemfile.File, error) {
	file, err := embedded.Load(ctx, files, "files/"+c.file+".toml")
	if err == nil {
		file.System.Values = c.values
	}
	return file, err
}

// Check scores a solution.
func (c Case) Check(file *problemfile.File, r *pinn.Result) (scores []Score) {
	for _, check := range c.checks {
		scores = append(scores, check(file, r)...)
	}
	return scores
}

func constant(name string, want, within float64) check {
	return func(_ *problemfile.File, r *pinn.Result) []Score {
		got, spread := r.Model.Parameters()[name], r.StandardErrors[name]
		return []Score{
			{fmt.Sprintf("%s = %.6g ± %.2g, relative", name, got, spread), math.Abs(got/want - 1), within},
			{name + ", in standard errors", math.Abs(got-want) / spread, 3},
		}
	}
}

func discharge(file *problemfile.File, r *pinn.Result) []Score {
	points, truth := file.ComponentTruth(1, nil)
	q := make([]float64, len(points))
	r.Model.Component(1).Predict(q, points)
	return []Score{{"q, relative L1", field.RelativeL1(q, truth), 0.02}}
}

// sample returns a fitted function and the true one at some places.
func sample(r *pinn.Result, name string, truth func(float64) float64, places []float64) (got, want []float64) {
	functions := r.Model.Functions()
	f := functions[slices.IndexFunc(functions, func(f pinn.Function) bool { return f.Name == name })]
	for _, at := range places {
		got, want = append(got, law.Sampled{Knots: f.Knots, Values: f.Values}.At(at)), append(want, truth(at))
	}
	return got, want
}

func zones(_ *problemfile.File, r *pinn.Result) []Score {
	truth := law.Piecewise{Breaks: []float64{25_000}, Values: []float64{0.028, 0.045}}
	got, want := sample(r, "manning", truth.At, append(field.Nodes(0, 20_000, 81), field.Nodes(30_000, 50_000, 81)...))
	floats.Div(got, want)
	floats.AddConst(-1, got)
	return []Score{{"manning, worst beyond 5 km of the change", floats.Norm(got, math.Inf(1)), 0.1}}
}

func spill(_ *problemfile.File, r *pinn.Result) []Score {
	truth := func(x float64) float64 { return 5 * math.Exp(-math.Pow((x-0.4)/0.1, 2)) }
	return []Score{{"spill, relative L2", field.RelativeL2(sample(r, "spill", truth, field.Nodes(0, 1, 201))), 0.08}}
}

func diagram(_ *problemfile.File, r *pinn.Result) []Score {
	got, want := sample(r, "f", func(u float64) float64 {
		return u * (1 - u) * math.Exp(-u)
	}, field.Nodes(0.1, 0.9, 161))
	floats.AddConst(stats.Mean(want)-stats.Mean(got), got)
	return []Score{{"f up to a constant, relative L2", field.RelativeL2(got, want), 0.01}}
}

func oneOutlier(_ *problemfile.File, r *pinn.Result) []Score {
	wrong := 1.0
	if found := r.Classical.Outliers; len(found) == 1 && found[0].T == 0.25 && found[0].X == 0.25 {
		wrong = 0
	}
	return []Score{{"outliers missed or wrongly named", wrong, 0}}
}
