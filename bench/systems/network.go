package main

import (
	"context"
	"fmt"
	"regexp"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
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
	warnings := warningsOf(r.Verdict.Notices)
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
		fmt.Printf("%s,%s,%.3g,%g,%s,%.0f,%v\n", c.Name, system.Names(c.Problem.Law)[k], miss, most, last, seconds,
			warnings)
	}
	return passed, nil
}

// scoreNetworks trains on the systems that the network is held to, and returns those that miss a bound.
func scoreNetworks(ctx context.Context, pattern *regexp.Regexp) (missed []string, err error) {
	preset := pinn.SharpSystem
	if *precise {
		preset = pinn.PreciseSystem
	}
	fmt.Println("case,component,error,at most,error at the last time,seconds,warnings")
	for _, c := range cases.Systems() {
		if !pattern.MatchString(c.Name) {
			continue
		}
		p := pinn.SystemProblem{Problem: c.Problem, Readings: c.Readings}
		s := preset(p)
		s.Seed = *seed
		passed, err := score(ctx, c, p, s)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		if !passed {
			missed = append(missed, c.Name)
		}
	}
	return missed, nil
}
