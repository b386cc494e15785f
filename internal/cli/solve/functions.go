package solve

import (
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/pinn"
)

func fittedFile(function, extension string) string { return "fitted-" + function + extension }

func (o *outcome) fittedFunctions() []pinn.Function {
	return slices.DeleteFunc(slices.Clone(o.delivered.Model.Functions()), func(f pinn.Function) bool {
		return f.Low == nil
	})
}

func (o *outcome) saveFunctions(folder *output.Folder) error {
	for _, f := range o.fittedFunctions() {
		argument := output.Number
		if f.Of == "t" {
			argument = solution.Times(o.file.Problem.Epoch)
		}
		rows := func(yield func([]string) bool) {
			for i, at := range f.Knots {
				if !yield([]string{argument(at), output.Number(f.Values[i]), output.Number(f.Low[i]),
					output.Number(f.High[i])}) {
					return
				}
			}
		}
		if err := folder.WriteCSV(fittedFile(f.Name, ".csv"), []string{f.Of, "value", "low", "high"},
			rows); err != nil {
			return err
		}
	}
	return nil
}

func (o *outcome) functionsTable() report.Table {
	table := report.Table{Header: []string{"function", "least", "greatest", "half width of its 90 % band"}}
	for _, f := range o.fittedFunctions() {
		widths := make([]float64, len(f.Knots))
		for i := range widths {
			widths[i] = (f.High[i] - f.Low[i]) / 2
		}
		table.Add(fmt.Sprintf("%s(%s)", f.Name, f.Of), command.Rounded(slices.Min(f.Values)),
			command.Rounded(slices.Max(f.Values)),
			fmt.Sprintf("%.2g to %.2g", slices.Min(widths), slices.Max(widths)))
	}
	return table
}

func (o *outcome) functionPictures() (pictures []command.Picture) {
	for _, f := range o.fittedFunctions() {
		span := law.Interval{Min: f.Knots[0], Max: f.Knots[len(f.Knots)-1]}
		axis := solution.DomainAxis(f.Of, span)
		if f.Of == "t" {
			axis = o.delivered.components[0].TimeAxis(span)
		}
		guess, _ := o.file.Problem.Function(f.Name)
		first := figure.Series{Name: "first guess", X: f.Knots, Style: figure.Reference}
		for _, at := range f.Knots {
			first.Y = append(first.Y, guess.Curve.At(at))
		}
		pictures = append(pictures, command.Picture{
			Name: fittedFile(f.Name, ".png"),
			Caption: fmt.Sprintf("%s as a function of %s. %s has the numbers.", f.Name, f.Of,
				fittedFile(f.Name, ".csv")),
			Figure: figure.Chart{Title: f.Name, X: axis, Y: figure.Axis{Label: f.Name}, Series: []figure.Series{
				{Name: "90 % band", X: f.Knots, Y: f.Low, Upper: f.High, Style: figure.Band},
				{Name: "fitted", X: f.Knots, Y: f.Values}, first,
			}},
		})
	}
	return pictures
}
