package solve

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/pinn"
)

// report writes the pictures and returns the page that shows them.
func (o *solveOutcome) report(folder *output.Folder, summary solveSummary) (page report.Report, err error) {
	draw := func(pictures ...command.Picture) (figures []report.Figure) {
		if err == nil {
			figures, err = command.SavePictures(folder, pictures...)
		}
		return figures
	}
	var solutions, checks []command.Picture
	for _, each := range o.all {
		solutions = append(solutions, each.fieldPicture(), each.component.Profiles(o.Model.Domain(), each.estimate(), each.truth))
		checks = append(checks, each.readingsPictures()...)
	}
	units := "in the units of u"
	if o.file.System != nil {
		units = "as a share of each component's range"
	}
	page = report.Report{
		Title:    "Solution of " + o.name,
		Subtitle: fmt.Sprintf("A stacked-residual network, trained with the %s preset", o.preset.Name),
		Sections: []report.Section{{
			Title:   "Solution",
			Tables:  command.WithRows(o.fittedTable(), o.truthTable()),
			Figures: draw(solutions...),
		}, {
			Title: "Can it be trusted?",
			Paragraphs: []string{"These checks use no truth. A misfit is a root mean square error, " + units + "; that on the held-back readings is measured before any of them has joined the training. " +
				"The error in the mass balance is the largest change in ∫u dx that the source and the flow through the ends do not account for, as a share of the solution's own mass. " +
				"A fully stated problem is solved again by finite volumes, and the distance is the mean difference as a share of that solution's mean size. " +
				"Under a large offset, both are shares of the range of the states instead."},
			Tables:  []report.Table{o.verdictTable()},
			Figures: draw(slices.Insert(checks, 0, o.residualPicture())...),
		}, {
			Title: "Stages",
			Paragraphs: []string{"Each stage after the first adds a correction, scaled by its α, to the one before, and is trained with its own viscosity. " +
				"Errors are relative L2. The best constant shows what knowing only the mean would score."},
			Tables:  []report.Table{stageTable(summary)},
			Figures: draw(o.stagesPicture()),
		}, {
			Title:   "How it was made",
			Tables:  []report.Table{solution.ProblemTable(o.file), o.settingsTable(), o.termsTable()},
			Figures: draw(o.lossPicture()),
		}},
	}
	if o.Classical != nil || o.Model.HasBand() {
		section := o.classicalSection()
		section.Figures = draw(o.bandPictures()...)
		page.Sections = slices.Insert(page.Sections, 1, section)
	}
	return page, err
}

// stageTable lists the stages, with a column for each kind of error that is known.
func stageTable(s solveSummary) report.Table {
	table := report.Table{Header: []string{"stage", "viscosity", "α"}}
	for i, stage := range s.Stages {
		table.Add(strconv.Itoa(i), command.Rounded(stage.Viscosity), command.Rounded(float64(stage.Alpha)))
	}
	table.Add("best constant", command.None, command.None)
	addErrors := func(heading string, pick func(solveScore) output.Float) {
		if math.IsNaN(float64(pick(s.Constant))) {
			return
		}
		table.Header = append(table.Header, heading)
		for i, row := range table.Rows {
			score := s.Constant
			if i < len(s.Stages) {
				score = s.Stages[i].solveScore
			}
			table.Rows[i] = append(row, command.Percent(float64(pick(score))))
		}
	}
	addErrors("error at the readings", func(score solveScore) output.Float { return score.Readings })
	addErrors("error against the truth", func(score solveScore) output.Float { return score.Truth })
	if len(table.Header) == 3 {
		table.Rows = table.Rows[:len(s.Stages)]
	}
	return table
}

func (o *solveOutcome) fittedTable() report.Table {
	table, p := report.Table{Header: []string{"parameter", "first guess", "fitted", "standard error"}}, o.file.Problem
	for _, param := range append(slices.Clone(o.file.Params()), law.Param{Name: "viscosity", Value: p.Viscosity}) {
		spread := command.None
		if value, ok := o.StandardErrors[param.Name]; ok {
			spread = fmt.Sprintf("%.2g", value)
		}
		if slices.Contains(p.Fit, param.Name) {
			table.Add(param.Name, command.Rounded(param.Value), command.Rounded(o.Model.Parameters()[param.Name]), spread)
		}
	}
	return table
}

// truthTable scores the last stage, in digits enough for an error far below 1 %.
func (o *solveOutcome) truthTable() (table report.Table) {
	for _, each := range o.all {
		if of := solution.Of(o.file, each.component); len(each.answers) > 0 {
			table.Add("relative L1 error"+of+" against the truth", fmt.Sprintf("%.2e", each.truthL1()))
			table.Add("relative L2 error"+of+" against the truth", fmt.Sprintf("%.2e", each.score(len(o.stages)-1).Truth))
		}
	}
	return table
}

func (o *solveOutcome) verdictTable() report.Table {
	var table report.Table
	v := o.Verdict
	if !math.IsNaN(v.Misfit) {
		table.Add("misfit on the training data", command.Rounded(v.Misfit))
	}
	if v.HeldBack > 0 {
		table.Add(fmt.Sprintf("misfit on %d held-back readings", v.HeldBack), command.Rounded(v.HeldBackMisfit))
	}
	table.Add("error in the mass balance", command.Percent(v.MassBalance))
	if !math.IsNaN(v.Distance) {
		table.Add("distance from finite volumes, L1", fmt.Sprintf("%.3g %%", 100*v.Distance))
		table.Add("their own error, about", fmt.Sprintf("%.2g %%", 100*v.ReferenceError))
	}
	if !math.IsNaN(o.NextSensor) {
		table.Add("one more sensor would help most at", "x = "+command.Rounded(o.NextSensor))
	}
	if o.Converged {
		table.Add("converged after", fmt.Sprintf("%d steps", o.Steps))
	}
	if f := o.Finish; f != nil {
		table.Add(fmt.Sprintf("L-BFGS stopped after %d iterations", f.Iterations), f.Reason)
	}
	return table
}

func (o *solveOutcome) termsTable() report.Table {
	table := report.Table{Caption: "The parts of the last loss, weighted and in scaled units", Header: []string{"term", "loss"}}
	for _, term := range o.Verdict.Terms {
		table.Add(term.Name, fmt.Sprintf("%.2e", term.Loss))
	}
	return table
}

func (o *solveOutcome) settingsTable() report.Table {
	s, table := o.settings(), report.Table{Caption: "The training"}
	table.Add("readings", fmt.Sprintf("%d, and %d skipped", o.readings(), o.file.Skipped))
	table.Add("form", string(s.Form))
	table.Add("hidden layers of stage 0", fmt.Sprint(s.BaseWidths))
	if s.Blocks > 0 {
		table.Add("hidden layers of each block", fmt.Sprint(s.BlockWidths))
	}
	table.Add("weight of the residual, λ", fmt.Sprint(s.Lambda))
	if o.descended() {
		optimizer := s.Optimizer
		if optimizer == pinn.Auto {
			optimizer = pinn.SOAP
		}
		table.Add("optimizer", fmt.Sprintf("%s, at a rate from %g to %g, in %s precision", optimizer, s.Rate, s.FinalRate, o.precision()))
		table.Add("steps", fmt.Sprintf("%d of at most %d", o.Steps-o.Iterations, s.Steps))
		table.Add("points in each step", fmt.Sprintf("%d for the law, %d for the data", s.PhysicsPoints, s.DataPoints))
	}
	if n := o.Model.Windows(); n > 1 {
		table.Add("windows of time, each with such a network", strconv.Itoa(n))
	}
	if g := s.GaussNewton; o.Iterations > 0 {
		table.Add("iterations of Levenberg–Marquardt", fmt.Sprintf("%d of at most %d", o.Iterations, g.Iterations*o.Model.Windows()))
		table.Add("points in each iteration", fmt.Sprintf("from %d to %d for the law", g.FirstPoints, g.Points))
	}
	table.Add("seed", fmt.Sprint(s.Seed))
	return table
}
