package cli

import (
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/figure"
	"github.com/stackpinn/stackpinn/internal/output"
	"github.com/stackpinn/stackpinn/internal/problem"
	"github.com/stackpinn/stackpinn/internal/report"
	"github.com/stackpinn/stackpinn/law"
)

// How solve and simulate show a solution u(t, x) and the problem behind it.

const (
	fieldPNG    = "field.png"
	profilesPNG = "profiles.png"
)

var (
	solutionFiles = []string{fieldCSVFile, fieldNPZFile, fieldPNG, profilesPNG}
	fieldColumns  = []string{"t", "x", "u"}
)

func saveSolution(folder *output.Folder, u *field.Field) error {
	if err := folder.WriteCSV(fieldCSVFile, fieldColumns, output.LongForm(u)); err != nil {
		return err
	}
	return folder.WriteNPZ(fieldNPZFile, map[string]*field.Field{"u": u})
}

func domainAxis(label string, span law.Interval) figure.Axis {
	return figure.Axis{Label: label, Min: span.Min, Max: span.Max}
}

// domainMaps returns heat maps over a whole domain.
func domainMaps(d law.Domain, panels ...figure.Panel) figure.HeatMaps {
	return figure.HeatMaps{Time: domainAxis("time t", d.T), Position: domainAxis("position x", d.X), Panels: panels}
}

// profiles draws u over x at the first, middle and last time. The truth may be nil.
func profiles(d law.Domain, u, truth *field.Field) picture {
	least, most := slices.Min(u.U), slices.Max(u.U)
	if truth != nil {
		least, most = min(least, slices.Min(truth.U)), max(most, slices.Max(truth.U))
	}
	values := figure.Axis{Label: "u"}
	if room := (most - least) / 20; room > 1e-12*max(most, -least) {
		values.Min, values.Max = least-room, most+room
	}
	var charts figure.Charts
	for _, i := range []int{0, len(u.T) / 2, len(u.T) - 1} {
		series := []figure.Series{{X: u.X, Y: u.Row(i)}}
		if truth != nil {
			series[0].Name = "estimate"
			series = append(series, figure.Series{Name: "truth", X: truth.X, Y: truth.Row(i), Style: figure.Reference})
		}
		charts.Panels = append(charts.Panels, figure.Chart{
			Title: fmt.Sprintf("t = %.12g", u.T[i]), X: domainAxis("position x", d.X), Y: values, Series: series,
		})
	}
	return picture{profilesPNG, "The solution at the first, middle and last time.", charts}
}

// problemTable restates a problem, so that a report can be read without its file.
func problemTable(file *problem.File) report.Table {
	p := file.Problem
	table := report.Table{Caption: "The problem"}
	table.Add("law", file.Law)
	for _, param := range p.Flux.Params() {
		value := fmt.Sprint(param.Value)
		if slices.Contains(p.Fit, param.Name) {
			value += ", a first guess"
		}
		table.Add(param.Name, value)
	}
	table.Add("viscosity", fmt.Sprint(p.Viscosity))
	table.Add("t", p.Domain.T.String())
	if p.Domain.Periodic {
		table.Add("x", p.Domain.X.String()+", periodic")
	} else {
		table.Add("x", p.Domain.X.String())
	}
	return table
}
