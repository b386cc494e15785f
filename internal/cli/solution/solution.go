// Package solution shows a solution u(t, x) and its problem, for solve, simulate and repro.
package solution

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/input/problem"
	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/train"
)

const (
	FieldPNG    = "field.png"
	profilesPNG = "profiles.png"
)

// Files returns those of a solution with the given components.
func Files(components []string) []string {
	return append([]string{command.FieldCSVFile, command.FieldNPZFile}, ForEach(components, FieldPNG, profilesPNG)...)
}

// A Component is one of the quantities that the results show: u alone, for one equation.
type Component struct {
	Name  string
	Index int       // among the problem's quantities
	Of    string    // " of" and the name, for a label; one equation needs none
	Epoch time.Time // of the problem
}

// Components returns those of a file's problem, and the derived quantities that the file uses.
func Components(file *problem.File) []Component {
	var all []Component
	for k, name := range file.Quantities() {
		c := Component{Name: name, Index: k, Epoch: file.Problem.Epoch}
		if !file.Scalar || k > 0 {
			c.Of = " of " + name
		}
		if k < len(file.Components()) || file.Uses(name) {
			all = append(all, c)
		}
	}
	return all
}

// Names returns those of [Components].
func Names(file *problem.File) (names []string) {
	for _, c := range Components(file) {
		names = append(names, c.Name)
	}
	return names
}

// File returns the name of the component's own picture. The first component keeps the plain one.
func (c Component) File(picture string) string {
	if c.Index == 0 {
		return picture
	}
	return strings.TrimSuffix(picture, ".png") + "-" + c.Name + ".png"
}

// ForEach returns the names of each component's pictures.
func ForEach(components []string, pictures ...string) (files []string) {
	for k, name := range components {
		for _, picture := range pictures {
			files = append(files, Component{Name: name, Index: k}.File(picture))
		}
	}
	return files
}

// Times returns the way to write one in a table: as a date if there is an epoch.
func Times(epoch time.Time) func(float64) string {
	if epoch.IsZero() {
		return output.Number
	}
	return problem.Calendar{Epoch: epoch}.Format
}

// Save writes a field for each component.
func Save(folder *output.Folder, epoch time.Time, components []string, fields ...*field.Field) error {
	if err := folder.WriteFields(command.FieldCSVFile, Times(epoch), components, fields...); err != nil {
		return err
	}
	named := map[string]*field.Field{}
	for k, name := range components {
		named[name] = fields[k]
	}
	return folder.WriteNPZ(command.FieldNPZFile, named)
}

func DomainAxis(label string, span law.Interval) figure.Axis {
	return figure.Axis{Label: label, Min: span.Min, Max: span.Max}
}

// DomainMaps returns heat maps over a whole domain.
func DomainMaps(d law.Domain, panels ...figure.Panel) figure.HeatMaps {
	return figure.HeatMaps{Time: DomainAxis("time t", d.T), Position: DomainAxis("position x", d.X), Panels: panels}
}

// TimeAxis returns one over a span, with dates if the problem has them.
func (c Component) TimeAxis(span law.Interval) figure.Axis {
	axis := DomainAxis("time t", span)
	axis.Epoch = c.Epoch
	return axis
}

// Maps is DomainMaps with those dates.
func (c Component) Maps(d law.Domain, panels ...figure.Panel) figure.HeatMaps {
	maps := DomainMaps(d, panels...)
	maps.Time = c.TimeAxis(d.T)
	return maps
}

// ProfileRows returns those of the first, middle and last time.
func ProfileRows(u *field.Field) []int { return []int{0, len(u.T) / 2, len(u.T) - 1} }

// Profiles draws the component over x at the first, middle and last time. The truth may be nil.
func (c Component) Profiles(d law.Domain, u, truth *field.Field) command.Picture {
	least, most := slices.Min(u.U), slices.Max(u.U)
	if truth != nil {
		least, most = min(least, slices.Min(truth.U)), max(most, slices.Max(truth.U))
	}
	values := figure.Axis{Label: c.Name}
	if room := (most - least) / 20; room > 1e-12*max(most, -least) {
		values.Min, values.Max = least-room, most+room
	}
	var charts figure.Charts
	for _, i := range ProfileRows(u) {
		series, title := []figure.Series{{X: u.X, Y: u.Row(i)}}, fmt.Sprintf("t = %.12g", u.T[i])
		if !c.Epoch.IsZero() {
			title = Times(c.Epoch)(u.T[i])
		}
		if truth != nil {
			series[0].Name = "estimate"
			series = append(series, figure.Series{Name: "truth", X: truth.X, Y: truth.Row(i), Style: figure.Reference})
		}
		charts.Panels = append(charts.Panels, figure.Chart{
			Title: title, X: DomainAxis("position x", d.X), Y: values, Series: series,
		})
	}
	return command.Picture{Name: c.File(profilesPNG), Caption: c.Name + " at the first, middle and last time.",
		Figure: charts}
}

// ProblemTable restates a problem, so that a report can be read without its file.
func ProblemTable(file *problem.File) report.Table {
	p := file.Problem
	table := report.Table{Caption: "The problem"}
	for _, line := range file.Lines {
		if slices.Contains(p.Fit, line.Key) {
			line.Text += ", a first guess"
		}
		table.Add(line.Key, line.Text)
	}
	for _, param := range p.Params() {
		value := fmt.Sprint(param.Value)
		if slices.Contains(p.Fit, param.Name) {
			value += ", a first guess"
		}
		table.Add(param.Name, value)
	}
	if p.VaryingViscosity == nil {
		table.Add("viscosity", fmt.Sprint(p.Viscosity))
	}
	if p.Epoch.IsZero() {
		table.Add("t", p.Domain.T.String())
	} else {
		table.Add("t", Times(p.Epoch)(p.Domain.T.Min)+" to "+Times(p.Epoch)(p.Domain.T.Max))
	}
	if p.Steady {
		table.Add("initial state", "steady")
	}
	if p.Domain.Periodic {
		table.Add("x", p.Domain.X.String()+", periodic")
	} else {
		table.Add("x", p.Domain.X.String())
	}
	for _, end := range p.Ends() {
		if end.Kind != law.GivenState {
			table.Add(end.Name+" boundary", end.Kind.String())
		}
	}
	return table
}

func LossCurve(name string, history []train.Progress) figure.Series {
	curve := figure.Series{Name: name}
	for _, p := range history {
		curve.X, curve.Y = append(curve.X, float64(p.Step)), append(curve.Y, p.Loss)
	}
	return curve
}

// SignedPanel maps values of either sign. The largest two in a thousand share the
// end colours, or a spike at a shock would turn all the rest white.
func SignedPanel(title, label string, f *field.Field) figure.Panel {
	sizes := make([]float64, len(f.U))
	for i, v := range f.U {
		sizes[i] = math.Abs(v)
	}
	slices.Sort(sizes)
	most := stat.Quantile(0.998, stat.Empirical, sizes, nil)
	return figure.Panel{Title: title, Field: f,
		Scale: &figure.Scale{Label: label, Palette: figure.Diverging, Min: -most, Max: most}}
}

// Minus returns a - b for fields on one grid.
func Minus(a, b *field.Field) *field.Field {
	difference := field.New(a.T, a.X)
	floats.SubTo(difference.U, a.U, b.U)
	return difference
}

// MeanDistance returns the mean of |a - b|.
func MeanDistance(a, b []float64) float64 { return floats.Distance(a, b, 1) / float64(len(a)) }
