// Sparse scores the default settings, beside 4D-Var, on roads that few sensors read.
// Its rows are CSV, and docs/accuracy.md sums them up.
//
//	go run ./bench/sparse [-test states|noisy|speed] [-first SEED] [-last SEED] [-built-in] [-classical]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"slices"
	"strings"

	"golang.org/x/exp/stats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/fourdvar"
	"github.com/stackpinn/stackpinn/internal/numerics/interval"
	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/pinn"
)

const sensors, noise = 8, 0.02

var classical = flag.Bool("classical", false, "score the classical estimate, and train no network")

func solve(ctx context.Context, p pinn.Problem, s pinn.Settings) (*pinn.Result, error) {
	if *classical {
		return pinn.SolveClassically(ctx, p.System(), s)
	}
	return pinn.Train(ctx, p, s, pinn.Hooks{})
}

type test struct {
	columns string
	run     func(ctx context.Context, road law.Problem, truth *field.Field, seed uint64) ([]float64, error)
}

var tests = map[string]test{
	"states": {stateColumns, states(0)},
	"noisy":  {stateColumns, states(noise)},
	"speed":  {"error %,4D-Var's error %,standard error %,within two", speed},
}

func main() {
	name := flag.String(
		"test",
		"states",
		"`states` from eight sensors, noisy for those with noise, or speed for an unknown free speed",
	)
	first := flag.Uint64("first", 301, "the `seed` of the first random road")
	last := flag.Uint64("last", 312, "the `seed` of the last random road")
	builtIn := flag.Bool("built-in", false, "take the four built-in roads instead")
	flag.Parse()
	road := roads.Random
	if *builtIn {
		*first, *last, road = 1, roads.Count, func(n uint64) law.Problem { return roads.Problem(int(n)) }
	}
	test, ok := tests[*name]
	if !ok || *first > *last {
		log.Fatal("give a known test and a rising range of seeds; see -help")
	}
	fmt.Println("road," + test.columns)
	ctx, columns := context.Background(), make([][]float64, strings.Count(test.columns, ",")+1)
	for seed := *first; seed <= *last; seed++ {
		truth, err := roads.FineTruth(ctx, road(seed))
		if err != nil {
			log.Fatal(err)
		}
		row, err := test.run(ctx, road(seed), truth, seed)
		if err != nil {
			log.Fatal(err)
		}
		printRow(seed, len(row), func(k int) float64 { return row[k] })
		for k, value := range row {
			columns[k] = append(columns[k], value)
		}
	}
	printRow("mean", len(columns), func(k int) float64 { return stats.Mean(columns[k]) })
	printRow("median", len(columns), func(k int) float64 { return stats.Median(columns[k]) })
	printRow("largest", len(columns), func(k int) float64 { return slices.Max(columns[k]) })
}

func printRow(label any, count int, value func(int) float64) {
	fmt.Print(label)
	for k := range count {
		fmt.Printf(",%.3f", value(k))
	}
	fmt.Println()
}

const stateColumns = "error/interpolation's,4D-Var's,coverage,interval score/constant band's,network won"

func states(noise float64) func(context.Context, law.Problem, *field.Field, uint64) ([]float64, error) {
	return func(ctx context.Context, road law.Problem, truth *field.Field, seed uint64) ([]float64, error) {
		p := pinn.Problem{
			Problem:  roads.WithoutConditions(road),
			Readings: roads.Noisy(roads.Sensors(truth, sensors), noise, seed),
		}
		s := pinn.Sharp(p)
		s.Bands = true
		r, err := solve(ctx, p, s)
		if err != nil {
			return nil, err
		}
		rival, err := fourdvar.Solve(ctx, fourdvar.Problem(p), fourdvar.DefaultSettings())
		if err != nil {
			return nil, err
		}
		u, low, high := r.Model.Field(r.Model.Stages()-1, truth.T, truth.X).U, slices.Clone(truth.U),
			slices.Clone(truth.U)
		r.Model.Band(low, high, truth.Points())
		band, plain := interval.Judge(
			low,
			high,
			u,
			truth.U,
		), field.RMSE(
			roads.Interpolated(p.Readings, sensors, truth.X),
			truth.U,
		)
		return []float64{
			field.RMSE(u, truth.U) / plain, field.RMSE(rival.Field(truth.T, truth.X).U, truth.U) / plain,
			band.Coverage, band.Own / band.Constant, count(r.Verdict.HeldBackMisfit < r.Classical.HeldBackMisfit),
		}, nil
	}
}

func speed(ctx context.Context, road law.Problem, truth *field.Field, seed uint64) ([]float64, error) {
	const name = "free_speed"
	actual := road.Flux.(lwr.Greenshields)
	p := pinn.Problem{
		Problem:  roads.WithoutConditions(road),
		Readings: roads.Noisy(roads.BoundaryAndSensors(truth, 3), noise, seed),
		Fit:      []string{name},
	}
	p.Flux = lwr.Greenshields{FreeSpeed: 1, JamDensity: actual.JamDensity}
	r, err := solve(ctx, p, pinn.Sharp(p))
	if err != nil {
		return nil, err
	}
	percent := func(v float64) float64 { return 100 * math.Abs(v) / actual.FreeSpeed }
	miss, spread := percent(r.Model.Parameters()[name]-actual.FreeSpeed), percent(r.StandardErrors[name])
	return []float64{miss, percent(r.Classical.Parameters[name] - actual.FreeSpeed), spread, count(miss <= 2*spread)}, nil
}

func count(happened bool) float64 {
	if happened {
		return 1
	}
	return 0
}
