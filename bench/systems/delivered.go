package main

import (
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"time"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/internal/testbed/cases/stated"
	"github.com/stackpinn/stackpinn/internal/testbed/randomproblem/randomsystem"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/system"
)

// Errors are shares of a component's variation, and the worst component counts.
const (
	tolerance = 0.01 // simulate's default
	wrong     = 0.03 // an error that must never pass the checks
	mostMiss  = 0.1  // the share of the random systems that may be off by more than the tolerance
)

const header = "case,cells,estimated error,error,the network's error,seconds,warnings"

// An answer is what a command would deliver, at some points.
type answer struct {
	volumes         *godunov.SystemResult // as simulate has them, which also size a component at rest
	values, network [][]float64           // the second only with -solve
	estimate        float64
	warnings        []notice.Kind
	seconds         float64
}

func deliver(ctx context.Context, p system.Problem, points []field.Point) (*answer, error) {
	accuracy := godunov.Accuracy{Error: tolerance, Updates: godunov.MinuteOfUpdates}
	if *solve {
		accuracy.Updates = 0
	}
	start := time.Now()
	r, err := godunov.Refine(ctx, p, accuracy, points)
	if err != nil {
		return nil, err
	}
	a := &answer{volumes: r, values: r.Values, estimate: r.Error, warnings: warningsOf(r.Notices)}
	if *solve {
		err = a.train(ctx, pinn.SystemProblem{Problem: p}, points)
	}
	a.seconds = time.Since(start).Seconds()
	return a, err
}

// train replaces the answer by that of solve.
func (a *answer) train(ctx context.Context, p pinn.SystemProblem, points []field.Point) error {
	s := pinn.SharpSystem(p)
	s.Seed = *seed
	network, err := pinn.TrainSystem(ctx, p, s, pinn.Hooks{})
	if network == nil {
		return err
	}
	chosen, err := pinn.Choose(ctx, p, s, network)
	if err != nil {
		return err
	}
	predict := func(m *pinn.Model) (values [][]float64) {
		for k := range m.Components() {
			values = append(values, make([]float64, len(points)))
			m.Component(k).Predict(values[k], points)
		}
		return values
	}
	a.values, a.network = predict(chosen.Model), predict(network.Model)
	a.estimate, a.warnings = chosen.Verdict.Distance+chosen.Verdict.ReferenceError, warningsOf(chosen.Verdict.Notices)
	return nil
}

// miss returns the error of the values against a truth at their first points, or NaN without either.
func (a *answer) miss(values, truth [][]float64) float64 {
	if len(values) == 0 || len(truth[0]) == 0 {
		return math.NaN()
	}
	worst := 0.0
	for k, own := range truth {
		worst = max(worst, cases.Miss(values[k][:len(own)], own, a.volumes.Scales[k]))
	}
	return worst
}

// row returns the fields of the header.
func (a *answer) row(name string, truth [][]float64) string {
	cells := fmt.Sprint(a.volumes.Cells)
	if *solve {
		cells = ""
	}
	return fmt.Sprintf("%s,%s,%.2g,%.2g,%.2g,%.1f,%v",
		name, cells, a.estimate, a.miss(a.values, truth), a.miss(a.network, truth), a.seconds, a.warnings)
}

// scoreStated returns the cases that warn, are off by more than the tolerance, or miss a known number.
func scoreStated(ctx context.Context, pattern *regexp.Regexp) (missed []string, err error) {
	all, err := stated.All(ctx)
	if err != nil {
		return nil, err
	}
	all = append(all, scalarCases()...)
	fmt.Println(header + ",misses")
	for _, c := range slices.DeleteFunc(all, func(c stated.Case) bool { return !pattern.MatchString(c.Name) }) {
		a, err := deliver(ctx, c.Problem, c.Points)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		misses := c.Check(a.values)
		fmt.Printf("%s,%q\n", a.row(c.Name, c.Truths), misses)
		if misses != nil || a.warnings != nil || a.miss(a.values, c.Truths) > tolerance {
			missed = append(missed, c.Name)
		}
	}
	return missed, nil
}

func scalarCases() (all []stated.Case) {
	for _, c := range append(cases.Forward(), cases.Extended()...) {
		points := cases.Lattice(c.Problem.Domain)
		truth := make([]float64, len(points))
		for i, at := range points {
			truth[i] = c.Exact(at.T, at.X)
		}
		all = append(all, stated.Case{
			Name: "scalar " + c.Name, Problem: system.FromScalar(c.Problem),
			Points: points, Scored: len(points), Truths: [][]float64{truth},
		})
	}
	return all
}

// scoreRandom returns the seeds that are wrong without a warning and, if they are too many, all that are off.
func scoreRandom(ctx context.Context, pattern *regexp.Regexp) (missed []string, err error) {
	if !*show {
		fmt.Println(header + ",the truth's distance from that on half its cells,problem")
	}
	var off []string
	for seed := *first; seed < *first+*random; seed++ {
		p, err := randomsystem.New(ctx, seed)
		switch {
		case err != nil:
			return nil, err
		case !pattern.MatchString(p.Description):
			continue
		case *show:
			fmt.Println(p.File)
			continue
		}
		name, points := fmt.Sprint(seed), cases.Lattice(p.Domain)
		truth, err := p.Truth(points, 1)
		if err != nil {
			return nil, fmt.Errorf("seed %d: %w", seed, err)
		}
		rough, err := p.Truth(points, 0.5)
		if err != nil {
			return nil, fmt.Errorf("seed %d: %w", seed, err)
		}
		a, err := deliver(ctx, p.Problem, points)
		if err != nil {
			fmt.Printf("%d,,,,,,%q,,%q\n", seed, err, p.Description)
			off = append(off, name)
			continue
		}
		fmt.Printf("%s,%.2g,%q\n", a.row(name, truth), a.miss(rough, truth), p.Description)
		miss := a.miss(a.values, truth)
		if !(miss <= tolerance) {
			off = append(off, name)
		}
		if !(miss <= wrong) && a.warnings == nil {
			missed = append(missed, name)
		}
	}
	if float64(len(off)) > mostMiss*float64(*random) {
		return off, nil
	}
	return missed, nil
}
