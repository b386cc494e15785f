// Systems trains the default settings on the systems that they are held to, and prints
// each relative L1 error as CSV. It exits with 1 if a bound is missed.
//
//	go run ./bench/systems [-only REGEXP] [-seed N] [-precise]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"regexp"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/system"
)

const times, cells = 101, 400

// truth returns a component of the exact answer, or else of finite volumes on a fine grid.
func truth(ctx context.Context, c cases.System, component int) (*field.Field, error) {
	if c.Exact != nil {
		return c.Truth(component, times, cells), nil
	}
	d, s := c.Problem.Domain, godunov.DefaultSettings()
	s.Cells, s.Order = 4000, 2
	f := field.New(field.Nodes(d.T.Min, d.T.Max, times), field.Centres(d.X.Min, d.X.Max, cells))
	r, err := godunov.SolveSystem(ctx, c.Problem, s, f.Points())
	if err != nil {
		return nil, err
	}
	f.U = r.Values[component]
	return f, nil
}

// score prints a row for each component that has a bound, and reports whether all are kept.
func score(ctx context.Context, c cases.System, p pinn.SystemProblem, s pinn.Settings) (passed bool, err error) {
	start := time.Now()
	r, err := pinn.TrainSystem(ctx, p, s, pinn.Hooks{})
	if err != nil {
		return false, err
	}
	seconds := time.Since(start).Seconds()
	var warnings []notice.Kind
	for _, n := range r.Verdict.Notices {
		if n.Level == notice.Warning {
			warnings = append(warnings, n.Kind)
		}
	}
	passed = true
	for k, most := range c.Tolerances {
		want, err := truth(ctx, c, k)
		if err != nil {
			return false, err
		}
		got := r.Model.Component(k).Field(r.Model.Stages()-1, want.T, want.X)
		miss := field.RelativeL1(got.U, want.U)
		passed = passed && (miss <= most || c.MayWarn && warnings != nil)
		last := "" // where the truth passes through zero, a relative error means nothing
		if floats.Norm(want.Row(times-1), 1) > 1e-6*floats.Norm(want.U, 1)/times {
			last = fmt.Sprintf("%.3g", field.RelativeL1(got.Row(times-1), want.Row(times-1)))
		}
		fmt.Printf("%s,%s,%.3g,%g,%s,%.0f,%v\n", c.Name, system.Names(c.Problem.Law)[k], miss, most, last, seconds, warnings)
	}
	return passed, nil
}

func main() {
	only := flag.String("only", "", "run only the cases whose name matches this `regexp`")
	seed := flag.Uint64("seed", 1, "seed of the training")
	precise := flag.Bool("precise", false, "take the precise preset")
	flag.Parse()
	pattern, err := regexp.Compile(*only)
	if err != nil {
		log.Fatal(err)
	}
	preset := pinn.SharpSystem
	if *precise {
		preset = pinn.PreciseSystem
	}
	fmt.Println("case,component,error,at most,error at the last time,seconds,warnings")
	var missed []string
	for _, c := range cases.Systems() {
		if !pattern.MatchString(c.Name) {
			continue
		}
		p := pinn.SystemProblem{Problem: c.Problem, Readings: c.Readings}
		s := preset(p)
		s.Seed = *seed
		passed, err := score(context.Background(), c, p, s)
		if err != nil {
			log.Fatalf("%s: %v", c.Name, err)
		}
		if !passed {
			missed = append(missed, c.Name)
		}
	}
	if missed != nil {
		log.Fatal("missed: ", missed)
	}
}
