// Equations solves a benchmark of package pde with the defaults, and prints its error and time.
//
//	go run ./bench/equations [-seed N] [-v] NAME [POINTS.csv]
//
// Given a table with a column for each coordinate, it prints that table with the outputs added, and
// the error and time go to standard error. With -python it races the same network in JAX.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/pde"
)

// A benchmark is a problem with a known answer.
type benchmark struct {
	pde.Problem
	tolerance float64
	outputs   []string // their names
	// answer returns points that cover the domain, and each output there.
	answer func() ([]field.Point, [][]float64)
	// unknowns holds the true values.
	unknowns map[string]float64
}

var benchmarks = map[string]func() benchmark{
	"allen-cahn": allenCahn, "kdv": kortewegDeVries, "ks": kuramotoSivashinsky,
	"wave": wave, "poisson": poisson, "heat": heat, "kovasznay": kovasznay, "vortex": vortex,
}

func main() {
	log.SetFlags(0)
	var s pde.Settings
	flag.Uint64Var(&s.Seed, "seed", 1, "seed of the training")
	flag.Float64Var(&s.Tolerance, "tolerance", 0, "in place of the benchmark's own")
	flag.DurationVar(&s.Budget, "budget", 0, "in place of the default")
	flag.IntVar(&s.Blocks, "blocks", 0, "correction blocks to stack")
	flag.BoolVar(&s.Tanh, "tanh", false, "take tanh for the units")
	python := flag.String("python", "", "race JAX in this interpreter, on kdv or kovasznay")
	verbose := flag.Bool("v", false, "print each round of iterations")
	flag.Parse()
	named, ok := benchmarks[flag.Arg(0)]
	if !ok || flag.NArg() > 2 {
		log.Fatalf("usage: equations [flags] NAME [POINTS.csv], where NAME is one of %s",
			strings.Join(slices.Sorted(maps.Keys(benchmarks)), ", "))
	}
	if start := time.Now(); *verbose {
		s.Progress = func(p pde.Progress) {
			log.Printf("%4.0f s, %4.0f s of the budget: to t = %.3g, %d weights, %d iterations, residual %.2g",
				time.Since(start).Seconds(), p.Spent.Seconds(), p.Window.Max, p.Weights, p.Iterations, p.Residual)
		}
	}
	var err error
	if *python != "" {
		err = race(context.Background(), flag.Arg(0), s, *python)
	} else {
		err = run(context.Background(), named(), s, flag.Arg(1))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, b benchmark, s pde.Settings, path string) (err error) {
	var asked *pointTable
	if path != "" {
		if asked, err = readPoints(path, b.Domain); err != nil {
			return err
		}
	}
	if s.Tolerance == 0 {
		s.Tolerance = b.tolerance
	}
	start := time.Now()
	solution, err := pde.Solve(ctx, b.Problem, s)
	if err != nil {
		return err
	}
	seconds := time.Since(start).Seconds()
	report, err := b.score(solution)
	if err != nil {
		return err
	}
	report += fmt.Sprintf("residual %.2g, converged %v, %.0f s", solution.Residual, solution.Converged, seconds)
	if asked == nil {
		fmt.Println(report)
		return nil
	}
	log.Print(report)
	return asked.write(os.Stdout, solution, b.outputs)
}

// score returns the relative errors as text.
func (b benchmark) score(solution *pde.Solution) (report string, err error) {
	points, truths := b.answer()
	errors, err := relativeErrors(solution, points, truths)
	if err != nil {
		return "", err
	}
	for k, relative := range errors {
		report += fmt.Sprintf("relative L2 of %s %.2g, ", b.outputs[k], relative)
	}
	for name, truth := range b.unknowns {
		found := solution.Unknowns[name]
		report += fmt.Sprintf("%s %.9g (%.2g %% off), ", name, found, 100*(found/truth-1))
	}
	return report, nil
}

// relativeErrors returns each output's, in L2.
func relativeErrors(solution *pde.Solution, points []field.Point, truths [][]float64) (errors []float64, err error) {
	for k, truth := range truths {
		values, err := solution.Predict(k, points...)
		if err != nil {
			return nil, err
		}
		errors = append(errors, field.RelativeL2(values, truth))
	}
	return errors, nil
}
