// Roads reconstructs random freeways with the default settings, and scores the
// estimate, its first guess and the two baselines against the truth.
//
//	go run ./bench/roads [-first SEED] [-last SEED] [-layout]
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
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/internal/testbed/corridor"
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
}

func main() {
	first := flag.Uint64("first", 101, "the `seed` of the first road")
	last := flag.Uint64("last", 124, "the `seed` of the last road")
	withLayout := flag.Bool("layout", false, "give the lanes, the ramps and the counted ramps' counts")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, *first, *last, *withLayout); err != nil {
		fmt.Fprintln(os.Stderr, "roads:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, first, last uint64, withLayout bool) error {
	if last < first {
		return fmt.Errorf("-last %d comes before -first %d", last, first)
	}
	var outcomes []outcome
	var failures error
	for i := uint64(0); i <= last-first && ctx.Err() == nil; i++ {
		start := time.Now()
		o, err := score(ctx, corridor.Random(first+i), traffic.DefaultSettings(), withLayout)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("seed %d is left out: %w", first+i, err))
			continue
		}
		outcomes = append(outcomes, o)
		fmt.Fprintf(os.Stderr, "%s: %.2f km/h, in %.0f s\n", o.name, o.speed[0], time.Since(start).Seconds())
	}
	return errors.Join(failures, printTables(os.Stdout, outcomes))
}

func score(ctx context.Context, freeway corridor.Freeway, settings traffic.Settings, withLayout bool) (outcome, error) {
	road, err := freeway.Simulate(ctx)
	if err != nil {
		return outcome{}, err
	}
	if withLayout {
		settings.Layout = road.Layout
	}
	plan, err := traffic.NewPlan(ctx, road.Readings, settings)
	if err != nil {
		return outcome{}, err
	}
	model, err := plan.Train(ctx, traffic.Hooks{})
	if err != nil {
		return outcome{}, err
	}
	o := outcome{
		name: fmt.Sprintf("seed %d, %v every %g s", freeway.Seed, freeway.Loops.Quantities, freeway.Loops.Interval),
	}
	comparison := traffic.Compare(model, road.Readings, road.Truth)
	for _, method := range methods {
		e := comparison.Errors(method)
		o.speed, o.density = append(o.speed, e.SpeedRMSE), append(o.density, e.DensityRelativeL2)
	}
	return o, nil
}

func printTables(w io.Writer, outcomes []outcome) error {
	speed := table("speed RMSE [km/h]", "%.2f", outcomes, func(o outcome) []float64 { return o.speed })
	density := table("density, relative L2", "%.3f", outcomes, func(o outcome) []float64 { return o.density })
	err := speed.WriteText(w)
	fmt.Fprintln(w)
	return errors.Join(err, density.WriteText(w))
}

// table has a row for each road. Its means are over the roads that every method
// estimates, so that they compare like with like.
func table(title, format string, outcomes []outcome, measure func(outcome) []float64) report.Table {
	t := report.Table{Header: append([]string{title}, methodNames...)}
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
	columns := make([][]float64, len(methods))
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
