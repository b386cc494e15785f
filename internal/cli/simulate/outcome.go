package simulate

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/input/problem"
	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/notice"
)

// An outcome is a simulation with what scores it.
type outcome struct {
	plan
	*godunov.SystemResult
	file   *problem.File
	truths []truth       // by quantity
	points []field.Point // of those
}

// A truth is the file's own answer, at the points of the result from first on.
type truth struct {
	first  int
	values []float64
}

// summary is simulate's summary.json. docs/solving.md describes it.
type summary struct {
	output.Summary
	Passed      bool         `json:"passed"`
	Tolerance   float64      `json:"tolerance"`
	Cells       int          `json:"cells"`
	Steps       int          `json:"steps"`
	MassBalance output.Float `json:"mass_balance"`
	Order       int          `json:"order"`
	score                    // of the first component

	Components map[string]score `json:"components"`
}

type score struct {
	EstimatedError output.Float `json:"estimated_error"`
	Variation      output.Float `json:"variation"`
	TruthError     output.Float `json:"error"`
	TruthL1        output.Float `json:"relative_l1"`
	TruthL2        output.Float `json:"relative_l2"`
}

// places returns the centres of so many equal cells.
func (o *outcome) places(cells int) []float64 {
	x := o.file.Problem.Domain.X
	return field.Centres(x.Min, x.Max, cells)
}

// sampleTruths returns the points at which the solution is wanted. A formula is
// taken at those of the results, or at fewer if they are very many.
func (o *outcome) sampleTruths() (points []field.Point) {
	const mostCells = 5000
	var grid []field.Point
	if t := o.file.Problem.Domain.T; len(o.file.Truths) > 0 {
		grid = field.New(field.Nodes(t.Min, t.Max, o.settings.Times),
			o.places(min(o.settings.Cells, mostCells))).Points()
	}
	for _, name := range o.file.Quantities() {
		own, values := o.file.Truths[name].Sample(grid)
		if !slices.Equal(own, points) { // Components mostly share their points.
			o.truths = append(o.truths, truth{len(points), values})
			points = append(points, own...)
		} else {
			o.truths = append(o.truths, truth{0, values})
		}
	}
	return points
}

func (o *outcome) score(k int) score {
	unknown := output.Float(math.NaN())
	s := score{unknown, unknown, unknown, unknown, unknown}
	if k < len(o.Errors) {
		s.EstimatedError, s.Variation = output.Float(o.Errors[k]), output.Float(o.Scales[k])
	}
	if truth := o.truths[k]; len(truth.values) > 0 {
		values := o.file.Resolved().Meter().ReadAll(k, o.Values, o.points)[truth.first:][:len(truth.values)]
		s.TruthError = output.Float(solution.MeanDistance(values, truth.values)) / s.Variation
		s.TruthL1 = output.Float(field.RelativeL1(values, truth.values))
		s.TruthL2 = output.Float(field.RelativeL2(values, truth.values))
	}
	return s
}

// fields returns each quantity that is shown, at the places of the results.
func (o *outcome) fields() (fields []*field.Field) {
	like := field.New(o.Fields[0].T, o.places(o.settings.Cells))
	var points []field.Point
	if o.Cells != o.settings.Cells || len(solution.Components(o.file)) > len(o.Fields) {
		points = like.Points()
	}
	var components [][]float64
	for _, solved := range o.Fields {
		u := solved.U
		if o.Cells != o.settings.Cells {
			u = make([]float64, len(points))
			for i, p := range points {
				u[i] = solved.Interpolate(p)
			}
		}
		components = append(components, u)
	}
	meter := o.file.Resolved().Meter()
	for _, c := range solution.Components(o.file) {
		fields = append(fields, &field.Field{T: like.T, X: like.X, U: meter.ReadAll(c.Index, components, points)})
	}
	return fields
}

// notices words the verdict on the grid by this run's tolerance and flags, in place of the solver's.
func (o *outcome) notices() notice.List {
	all := slices.Concat(o.file.Notices, o.Notices)
	all = slices.DeleteFunc(all, func(n notice.Notice) bool { return n.Kind == notice.GridTooCoarse })
	if !(o.Error <= o.tolerance) {
		remedy := "raise --cells, or leave it out to refine"
		switch {
		case o.refine:
			remedy = "the budget is spent, so give more --cells and wait, or raise --tolerance"
		case o.settings.Paper:
			remedy = "raise --cells, or leave out --scheme"
		}
		if o.settings.Order == 1 && !o.settings.Paper {
			remedy += ", or use --order 2"
		}
		worst := solution.Components(o.file)[max(slices.Index(o.Errors, o.Error), 0)]
		all.Warnf(notice.GridTooCoarse, "%d cells are too few: the error%s is about %.2g %% of its variation, "+
			"and the tolerance %.2g %%; %s", o.Cells, worst.Of, 100*o.Error, 100*o.tolerance, remedy)
	}
	if len(o.file.Problem.Readings) > 0 {
		all.Notef(notice.UnusedInput, "simulate uses no readings and fits no parameters; solve does both")
	}
	return all
}

func (o *outcome) summary(cmd *cobra.Command) summary {
	parameters := make(map[string]float64)
	for _, param := range o.file.Problem.Params() {
		parameters[param.Name] = param.Value
	}
	notices := o.notices()
	s := summary{
		Summary:     command.NewSummary(cmd, parameters, 0, notices),
		Passed:      !notices.Has(notice.GridTooCoarse) && !notices.Has(notice.UnresolvedDetail),
		Tolerance:   o.tolerance,
		Cells:       o.Cells,
		Steps:       o.Steps,
		MassBalance: output.Float(o.MassBalance),
		Order:       o.settings.Order,
		Components:  map[string]score{},
	}
	for _, c := range solution.Components(o.file) {
		s.Components[c.Name] = o.score(c.Index)
	}
	s.score = s.Components[o.file.Components()[0]]
	return s
}

func (o *outcome) table(s summary) (table report.Table) {
	table.Add("cells", strconv.Itoa(s.Cells))
	table.Add("order", strconv.Itoa(s.Order))
	table.Add("time steps", strconv.Itoa(s.Steps))
	table.Add("error in the mass balance", command.Percent(o.MassBalance))
	for _, c := range solution.Components(o.file) {
		add := func(label string, value output.Float) {
			if !math.IsNaN(float64(value)) {
				table.Add(fmt.Sprintf(label, c.Of), command.Percent(float64(value)))
			}
		}
		score := s.Components[c.Name]
		add("estimated error%s, over its variation", score.EstimatedError)
		add("error%s against the truth, over its variation", score.TruthError)
		add("error%s against the truth, relative L1", score.TruthL1)
		add("error%s against the truth, relative L2", score.TruthL2)
	}
	return table
}

// present writes the results, and prints the main ones.
func (o *outcome) present(cmd *cobra.Command, folder *output.Folder) error {
	d, fields := o.file.Problem.Domain, o.fields()
	if err := solution.Save(folder, o.file.Problem.Epoch, solution.Names(o.file), fields...); err != nil {
		return err
	}
	var pictures []command.Picture
	for k, c := range solution.Components(o.file) {
		panel := figure.Panel{Field: fields[k], Scale: &figure.Scale{Label: c.Name}}
		whole := command.Picture{
			Name:    c.File(solution.FieldPNG),
			Caption: c.Name + " over the whole domain.",
			Figure:  c.Maps(d, panel),
		}
		pictures = append(pictures, whole, c.Profiles(d, fields[k], nil))
	}
	figures, err := command.SavePictures(folder, pictures...)
	if err != nil {
		return err
	}
	summary := o.summary(cmd)
	figuresOfRun := o.table(summary)
	if err := command.PrintTables(cmd, figuresOfRun); err != nil {
		return err
	}
	page := report.Report{
		Title:    "Simulation of " + filepath.Base(o.file.Path),
		Subtitle: fmt.Sprintf("Finite volumes of order %d, on %d cells", summary.Order, summary.Cells),
		Sections: []report.Section{
			{Title: "Solution", Figures: figures},
			{
				Title: "How it was made",
				Paragraphs: []string{"A component's variation is its mean distance from its median. " +
					"Its error is estimated from the solutions on coarser grids."},
				Tables: []report.Table{solution.ProblemTable(o.file), figuresOfRun},
			},
		},
	}
	if err := command.Finish(cmd, folder, page, summary); err != nil || summary.Passed {
		return err
	}
	return command.ErrFailedChecks
}
