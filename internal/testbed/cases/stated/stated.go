// Package stated holds fully stated problem files with known answers. Each stands for a kind of
// fault: a steady state that drifts, a feature narrower than a cell, a wave that fades.
package stated

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/exp/stats"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/internal/testbed/embedded"
	"github.com/stackpinn/stackpinn/problemfile"
	"github.com/stackpinn/stackpinn/system"
)

//go:embed files
var files embed.FS

// A Case is a problem, and what is known of its answer.
type Case struct {
	Name    string
	Problem system.Problem
	// Points are those at which a solution is needed. The first Scored of them are spread over the domain.
	Points []field.Point
	Scored int
	// Truths holds each component's answer at those. All are empty if only a fine grid can tell them.
	Truths [][]float64

	facts []fact
}

// A fact is a number that a right solution has.
type fact struct {
	what      string
	component int
	t, x      []float64 // the grid on which it is measured
	measure   func(values []float64) float64
	want      float64
	within    float64
}

func mean(values []float64) float64 { return stats.Mean(values) }

func spread(values []float64) float64 { return floats.Max(values) - floats.Min(values) }

func size(values []float64) float64 { return floats.Norm(values, math.Inf(1)) }

func at(place float64) []float64 { return []float64{place} }

func over(from, to float64) []float64 { return field.Centres(from, to, 4000) }

func facts() map[string][]fact {
	lap := 1 / (20 + math.Sqrt(1.4*101325/1.2))
	return map[string][]fact{
		"side-inflow": {{"the mean depth", 0, at(1000), over(0, 10000), mean, 1.1, 1e-4}},
		"surge":       {{"the mean depth", 0, at(3000), over(0, 5000), mean, 4.004, 2e-5}},
		"weir": {
			{"the pool's depth", 0, at(1000), over(3000, 4900), mean, 1.166, 2e-3},
			{"the flow at the weir", 1, at(1000), over(4800, 5200), size, 0, 5e-3},
		},
		"overflow":    {{"the pool's depth", 0, at(6000), over(100, 1100), mean, 2.190, 5e-3}},
		"sound":       {{"the pulse's height", 2, at(9.9999 * lap), over(0, 1), spread, 100, 3}},
		"shu-osher":   {{"the density's span", 0, at(1.8), over(0.8, 2.1), spread, 1.62, 0.162}},
		"lake-ends":   {{"the discharge", 1, at(50), over(0, 10), size, 0, 1e-12}},
		"layered-bar": {{"the momentum", 1, at(0.8), over(-1, 1), size, 0, 1e-12}},
		"stiff": {
			{"the front's place", 0, at(0.3), over(0, 1), mean, 0.6, 3e-3},
			{"the range", 0, field.Nodes(0, 0.3, 7), over(0, 1), spread, 1, 1e-9},
		},
		"bump":   {{"the depth upstream", 0, at(200), over(1, 7), mean, 0.4138, 1e-3}},
		"rain":   {{"the runoff", 1, at(3600), at(90), mean, 90 * 0.1 / 3600, 1e-5}},
		"nozzle": {{"the mass flow", 1, at(40), over(0.2, 1.9), mean, 0.6847, 5e-3}},
		"screen": {{"the velocity", 1, at(100), over(0, 1000), mean, 2, 5e-3}},
	}
}

// All returns the cases.
func All(ctx context.Context) ([]Case, error) {
	paths, err := fs.Glob(files, "files/*.toml")
	if err != nil {
		return nil, err
	}
	var all []Case
	for _, path := range paths {
		file, err := embedded.Load(ctx, files, path)
		if err != nil {
			return nil, err
		}
		all = append(all, newCase(strings.TrimSuffix(filepath.Base(path), ".toml"), file))
	}
	return all, nil
}

func newCase(name string, file *problemfile.File) Case {
	c := Case{Name: name, Problem: file.System.Problem, facts: facts()[name]}
	lattice := cases.Lattice(c.Problem.Domain)
	for k := range c.Problem.Law.Components() {
		var truth []float64
		c.Points, truth = file.ComponentTruth(k, lattice)
		c.Truths = append(c.Truths, truth)
	}
	if len(c.Points) == 0 {
		c.Points = lattice
	}
	c.Scored = len(c.Points)
	for _, f := range c.facts {
		c.Points = slices.Concat(c.Points, (&field.Field{T: f.t, X: f.x}).Points())
	}
	return c
}

// Check takes each component of a solution at the case's points, and lists the known numbers that it misses.
func (c Case) Check(values [][]float64) (misses []string) {
	first := c.Scored
	for _, f := range c.facts {
		count := len(f.t) * len(f.x)
		if got := f.measure(values[f.component][first:][:count]); !(math.Abs(got-f.want) <= f.within) {
			misses = append(misses, fmt.Sprintf("%s is %.6g, not %.6g within %g", f.what, got, f.want, f.within))
		}
		first += count
	}
	return misses
}
