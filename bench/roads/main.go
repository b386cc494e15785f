// Roads reconstructs random freeways with the default settings, and scores the
// estimate, its first guess and the two baselines against the truth.
//
//	go run ./bench/roads [-first SEED] [-last SEED] [-layout] [-faults]
//	go run ./bench/roads -public DIR [-trips]
//
// With -public it takes the public cases in DIR/roads, and with -trips those of Mobile Century.
//
// With -faults each road has one faulty station, and the scores are whether that
// one and no other is named, and the delay.
//
// Seeds up to 100 are for tuning; report on later ones. It exits with 1 if a
// road cannot be reconstructed.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/internal/testbed/corridor"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/traffic"
)

var (
	methods = []traffic.Method{
		traffic.MethodStack, traffic.MethodFirstGuess, traffic.MethodASM, traffic.MethodLinear,
	}
	methodNames = []string{"stackpinn", "first guess", "ASM", "linear"}
)

// An outcome holds one road's errors, by method. NaN is for no estimate.
type outcome struct {
	name           string
	speed, density []float64

	coverage, bandScore float64
}

func main() {
	first := flag.Uint64("first", 101, "the `seed` of the first road")
	last := flag.Uint64("last", 124, "the `seed` of the last road")
	withLayout := flag.Bool("layout", false, "give the lanes, the ramps and the counted ramps' counts")
	faults := flag.Bool("faults", false, "give one station of each road a fault, and score the diagnosis")
	public := flag.String("public", "", "score the public cases, whose data are in this `folder`")
	trips := flag.Bool("trips", false, "with -public, score the travel times of Mobile Century")
	settings := traffic.DefaultSettings()
	flag.IntVar(&settings.Steps, "steps", settings.Steps, "the `number` of steps for each window")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	var err error
	switch {
	case *public != "" && *trips:
		err = scoreTrips(ctx, os.Stdout, filepath.Join(*public, "roads"), settings)
	case *public != "":
		err = scorePublic(ctx, os.Stdout, filepath.Join(*public, "roads"), settings)
	case *faults:
		err = run(ctx, *first, *last, printDiagnoses, func(seed uint64) (diagnosis, error) {
			return diagnose(ctx, corridor.Faulty(seed), settings, *withLayout)
		})
	default:
		err = run(ctx, *first, *last, printTables, func(seed uint64) (outcome, error) {
			return score(ctx, corridor.Random(seed), settings, *withLayout)
		})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "roads:", err)
		os.Exit(1)
	}
}

// run measures the roads of a range of seeds, and prints the results.
func run[T any](ctx context.Context, first, last uint64,
	show func(io.Writer, []T) error, measure func(seed uint64) (T, error)) error {
	if last < first {
		return fmt.Errorf("-last %d comes before -first %d", last, first)
	}
	var results []T
	var failures error
	for i := uint64(0); i <= last-first && ctx.Err() == nil; i++ {
		start := time.Now()
		result, err := measure(first + i)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("seed %d is left out: %w", first+i, err))
			continue
		}
		results = append(results, result)
		fmt.Fprintf(os.Stderr, "seed %d took %.0f s\n", first+i, time.Since(start).Seconds())
	}
	return errors.Join(failures, show(os.Stdout, results))
}

func reconstruct(ctx context.Context, freeway corridor.Freeway, settings traffic.Settings,
	withLayout bool) (*corridor.Run, *traffic.Model, error) {
	road, err := freeway.Simulate(ctx)
	if err != nil {
		return nil, nil, err
	}
	if withLayout {
		settings.Layout = road.Layout
	}
	model, err := train(ctx, road.Readings, settings)
	return road, model, err
}

func train(ctx context.Context, set *sensor.Set, settings traffic.Settings) (*traffic.Model, error) {
	plan, err := traffic.NewPlan(ctx, set, settings)
	if err != nil {
		return nil, err
	}
	return plan.Train(ctx, traffic.Hooks{})
}

func nameOf(f corridor.Freeway) string {
	return fmt.Sprintf("seed %d, %v every %g s", f.Seed, f.Loops.Quantities, f.Loops.Interval)
}

func score(ctx context.Context, freeway corridor.Freeway, settings traffic.Settings, withLayout bool) (outcome, error) {
	road, model, err := reconstruct(ctx, freeway, settings, withLayout)
	if err != nil {
		return outcome{}, err
	}
	return outcomeOf(nameOf(freeway), traffic.Compare(model, road.Readings, road.Truth)), nil
}

func outcomeOf(name string, comparison *traffic.Comparison) outcome {
	o := outcome{name: name}
	for _, method := range methods {
		e := comparison.Errors(method)
		o.speed, o.density = append(o.speed, e.SpeedRMSE), append(o.density, e.DensityRelativeL2)
	}
	o.coverage, o.bandScore = comparison.Band()
	return o
}

func printTables(w io.Writer, outcomes []outcome) error {
	speed := table("speed RMSE [km/h]", methodNames, "%.2f", outcomes, func(o outcome) []float64 { return o.speed })
	density := table("density, relative L2", methodNames, "%.3f", outcomes,
		func(o outcome) []float64 { return o.density })
	band := table("band", []string{"coverage", "score"}, "%.3f", outcomes,
		func(o outcome) []float64 { return []float64{o.coverage, o.bandScore} })
	for _, t := range []report.Table{speed, density, band} {
		if err := t.WriteText(w); err != nil {
			return err
		}
		fmt.Fprintln(w)
	}
	return nil
}

// table has a row for each road. Its means are over the roads that every method
// estimates, so that they compare like with like.
func table(title string, names []string, format string, outcomes []outcome,
	measure func(outcome) []float64) report.Table {
	t := report.Table{Header: append([]string{title}, names...)}
	add := func(name string, scores []float64) {
		row := []string{name}
		for _, score := range scores {
			cell := ""
			if !math.IsNaN(score) {
				cell = fmt.Sprintf(format, score)
			}
			row = append(row, cell)
		}
		t.Add(row...)
	}
	columns := make([][]float64, len(names))
	for _, o := range outcomes {
		scores := measure(o)
		add(o.name, scores)
		if !slices.ContainsFunc(scores, math.IsNaN) {
			for i, score := range scores {
				columns[i] = append(columns[i], score)
			}
		}
	}
	var means []float64
	for _, column := range columns {
		means = append(means, stat.Mean(column, nil))
	}
	add(fmt.Sprintf("mean of %d", len(columns[0])), means)
	return t
}
