// Package roads holds the four built-in roads, simulates them, and samples a
// simulated field into readings.
//
// The paper's own road was random and unseeded. These four were drawn once by
// its authors' recipe: Greenshields' law with 14 constant pieces at the first
// time, a jam held at the left end, and 11 pieces at the right.
package roads

import (
	"context"
	"embed"
	"fmt"

	"github.com/pelletier/go-toml/v2"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
)

// Count is the number of roads. They are numbered from 1.
const Count = 4

//go:embed road-*.toml
var files embed.FS

// Name returns the name of road n, such as "road-1".
func Name(n int) string { return fmt.Sprintf("road-%d", n) }

// Problem returns road n with all its conditions. It panics if there is none.
func Problem(n int) law.Problem {
	// The general reader of problem files imports the networks, whose own tests
	// use these roads, so the little that is needed is decoded here.
	var road struct {
		Law struct {
			FreeSpeed  float64 `toml:"free_speed"`
			JamDensity float64 `toml:"jam_density"`
		}
		Domain               struct{ T, X [2]float64 }
		Initial, Left, Right law.Piecewise
	}
	text, err := files.ReadFile(Name(n) + ".toml")
	if err == nil {
		err = toml.Unmarshal(text, &road)
	}
	if err != nil {
		panic("roads: " + err.Error())
	}
	t, x := road.Domain.T, road.Domain.X
	return law.Problem{
		Flux:    lwr.Greenshields(road.Law),
		Domain:  law.Domain{T: law.Interval{Min: t[0], Max: t[1]}, X: law.Interval{Min: x[0], Max: x[1]}},
		Initial: road.Initial,
		Left:    road.Left,
		Right:   road.Right,
	}
}

// WithoutConditions returns the law and domain of p alone, for a solver that is
// to learn the rest from readings.
func WithoutConditions(p law.Problem) law.Problem {
	p.Initial, p.Left, p.Right = nil, nil, nil
	return p
}

// Truth returns the paper's ground truth for p: Godunov's solution on 500
// cells, at 201 times.
func Truth(ctx context.Context, p law.Problem) (*field.Field, error) { return simulate(ctx, p, 1) }

// FineTruth returns Godunov's solution on 4,500 cells, at the points of Truth.
// Its shocks are sharp, so scoring against it does not reward smearing.
func FineTruth(ctx context.Context, p law.Problem) (*field.Field, error) { return simulate(ctx, p, 9) }

// simulate splits each cell into an odd number of parts, solves, and keeps the
// middle part, which has the cell's centre.
func simulate(ctx context.Context, p law.Problem, parts int) (*field.Field, error) {
	const cells, times = 500, 201
	result, err := godunov.Solve(ctx, p, godunov.Settings{Cells: cells * parts, Times: times, CFL: 0.8, Paper: true})
	if err != nil {
		return nil, err
	}
	truth := field.New(result.Field.T, field.Centres(p.Domain.X.Min, p.Domain.X.Max, cells))
	for i := range truth.T {
		for j := range truth.X {
			truth.Set(i, j, result.Field.At(i, j*parts+parts/2))
		}
	}
	return truth, nil
}
