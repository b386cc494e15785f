package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/interval"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/problemfile"
	"github.com/stackpinn/stackpinn/system"
)

// spinUp is the time before which nothing is scored, as the file's truth has it.
const spinUp = 6 * 3600

// seine hides each inner gauge in turn. The file itself hides Heurteauville, which joins the readings for the others.
func seine(ctx context.Context, pattern *regexp.Regexp) error {
	file, err := problemfile.Load(ctx, filepath.Join(os.Getenv("STACKPINN_DATA"), "river", "seine.toml"))
	if err != nil {
		return err
	}
	resolved, _ := file.System.Resolved() // It is valid.
	names, all := resolved.Meter().Names(), file.System.Readings
	for _, name := range []string{"level", "discharge"} {
		points, values := file.ComponentTruth(slices.Index(names, name), nil)
		for i, at := range points {
			all = append(all, system.Reading{T: at.T, X: at.X, Component: name, Value: values[i]})
		}
	}
	fmt.Println("hidden gauge,level's RMS error,interpolation's,its band's coverage,discharge's relative L2,seconds")
	for _, gauge := range []struct {
		name string
		x    float64
	}{{"Heurteauville", 297_650}, {"Mesnil", 285_980}, {"Caudebec", 310_500}} {
		if !pattern.MatchString(gauge.name) {
			continue
		}
		p := *file.System
		p.Readings = slices.DeleteFunc(slices.Clone(all), func(r system.Reading) bool { return r.X == gauge.x })
		r, seconds, err := solve(ctx, p, true)
		if err != nil {
			return err
		}
		points, levels := series(all, "level", gauge.x)
		estimates, lines := make([]float64, len(points)), make([]float64, len(points))
		low, high := make([]float64, len(points)), make([]float64, len(points))
		model := r.Model.Component(slices.Index(names, "level"))
		model.Predict(estimates, points)
		model.Band(low, high, points)
		between := levelsBetween(p.Readings)
		for i, at := range points {
			lines[i] = between(at)
		}
		discharge := ""
		if points, values := series(all, "discharge", gauge.x); len(points) > 0 {
			estimates := make([]float64, len(points))
			r.Model.Component(slices.Index(names, "discharge")).Predict(estimates, points)
			discharge = fmt.Sprintf("%.3f", field.RelativeL2(estimates, values))
		}
		fmt.Printf("%s,%.3f,%.3f,%.2f,%s,%.0f\n", gauge.name, field.RMSE(estimates, levels), field.RMSE(lines, levels),
			interval.Judge(low, high, estimates, levels).Coverage, discharge, seconds)
	}
	return nil
}

func series(readings []system.Reading, quantity string, x float64) (points []field.Point, values []float64) {
	for _, r := range readings {
		if r.Component == quantity && r.X == x && r.T >= spinUp {
			points, values = append(points, field.Point{T: r.T, X: r.X}), append(values, r.Value)
		}
	}
	return points, values
}

// levelsBetween interpolates the gauges linearly, in time and then along the river.
func levelsBetween(readings []system.Reading) func(field.Point) float64 {
	gauges := map[float64]law.Sampled{}
	var places []float64
	for _, r := range readings {
		if g := gauges[r.X]; r.Component == "level" {
			gauges[r.X], places = law.Sampled{Knots: append(g.Knots, r.T), Values: append(g.Values, r.Value)},
				append(places, r.X)
		}
	}
	slices.Sort(places)
	places = slices.Compact(places)
	return func(at field.Point) float64 {
		line := law.Sampled{Knots: places}
		for _, x := range places {
			line.Values = append(line.Values, gauges[x].At(at.T))
		}
		return line.At(at.X)
	}
}
