package solve

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
)

const (
	bandPNG         = "band.png"
	bandProfilesPNG = "band-profiles.png"
)

type classicalSummary struct {
	Method         string             `json:"method"`
	Misfit         output.Float       `json:"misfit"`
	HeldBackMisfit output.Float       `json:"held_back_misfit"`
	Winner         string             `json:"winner"`
	Parameters     map[string]float64 `json:"parameters"`
	Noise          output.Float       `json:"noise"`
	Started        bool               `json:"started"`
	Leaned         bool               `json:"leaned"`
}

const classicalName = "4D-Var"

func (o *solveOutcome) classicalSummary() *classicalSummary {
	c := o.Classical
	if c == nil {
		return nil
	}
	return &classicalSummary{classicalName, output.Float(c.Misfit), output.Float(c.HeldBackMisfit), o.winner(), c.Parameters, output.Float(c.Noise), c.Started, c.Leaned}
}

// winner names the method with the lower error on the held-back readings, if there are any.
func (o *solveOutcome) winner() string {
	switch {
	case o.Verdict.HeldBack == 0:
		return ""
	case o.Classical.HeldBackMisfit < o.Verdict.HeldBackMisfit:
		return classicalName
	}
	return "network"
}

func (o *solveOutcome) standardErrors() map[string]output.Float {
	errors := map[string]output.Float{}
	for _, name := range o.file.Problem.Fit {
		errors[name] = output.Float(math.NaN())
	}
	for name, value := range o.StandardErrors {
		errors[name] = output.Float(value)
	}
	return errors
}

func (o *solveOutcome) classicalTable() (table report.Table) {
	c, v := o.Classical, o.Verdict
	if c == nil {
		return table
	}
	table.Header = []string{"", "network", classicalName}
	table.Add("misfit on the training data", command.Rounded(v.Misfit), command.Rounded(c.Misfit))
	if v.HeldBack > 0 {
		table.Add("misfit on the held-back readings", command.Rounded(v.HeldBackMisfit), command.Rounded(c.HeldBackMisfit))
		table.Add("better on those", map[string]string{"network": "yes"}[o.winner()], map[string]string{classicalName: "yes"}[o.winner()])
	}
	for _, name := range slices.Sorted(maps.Keys(c.Parameters)) {
		table.Add(name, command.Rounded(o.Model.Parameters()[name]), command.Rounded(c.Parameters[name]))
	}
	table.Add("noise of the readings, about", "", fmt.Sprintf("%.2g", c.Noise))
	return table
}

func (o *solveOutcome) classicalSection() report.Section {
	if o.Classical == nil {
		return report.Section{Title: "How sure is it?", Paragraphs: []string{"The problem is fully stated, so the band reaches from the estimate to a finite-volume solution, and beyond by that solution's own error."}}
	}
	text := "4D-Var fits the unknown states and parameters of a finite-volume solution to the readings that trained the network. "
	if o.Verdict.HeldBack > 0 {
		text += "The network's error on the held-back readings is its own, taken early in the run, before they join the others. "
	} else {
		text += "No readings were held back, so neither method can be said to have won. "
	}
	if o.Model.HasBand() {
		text += "The band comes from many such fits, each from other random states. It takes the law to be right."
	}
	return report.Section{Title: "Beside the classical method", Paragraphs: []string{text}, Tables: []report.Table{o.classicalTable()}}
}

func (o *solveOutcome) bandPictures() []command.Picture {
	if !o.Model.HasBand() {
		return nil
	}
	u, d := o.estimate(), o.Model.Domain()
	low, high := field.New(u.T, u.X), field.New(u.T, u.X)
	o.Model.Band(low.U, high.U, u.Points())
	profiles := o.component.Profiles(d, u, o.truth)
	profiles.Name, profiles.Caption = bandProfilesPNG, "The estimate and its 90 % band at the first, middle and last time."
	for k, i := range solution.ProfileRows(u) {
		chart := &profiles.Figure.(figure.Charts).Panels[k]
		chart.Series = slices.Insert(chart.Series, 0, figure.Series{Name: "90 % band", X: u.X, Y: low.Row(i), Upper: high.Row(i), Style: figure.Band})
		chart.Y.Min, chart.Y.Max = slices.Min(low.U), slices.Max(high.U)
	}
	width := figure.Panel{Title: "Width of the band", Field: solution.Minus(high, low), Scale: &figure.Scale{Label: "u"}, Marks: o.places}
	return []command.Picture{{Name: bandPNG, Caption: "The width of the 90 % band.", Figure: solution.DomainMaps(d, width)}, profiles}
}
