package solve

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
)

// report writes the pictures and returns the page that shows them.
func (o *outcome) report(folder *output.Folder, s summary) (page report.Report, err error) {
	draw := func(pictures ...command.Picture) (figures []report.Figure) {
		if err == nil {
			figures, err = command.SavePictures(folder, pictures...)
		}
		return figures
	}
	var solutions, bands, fits []command.Picture
	for _, c := range o.delivered.components {
		solutions = append(solutions, c.fieldPicture(), c.profilesPicture())
		bands = append(bands, c.bandPictures()...)
		fits = append(fits, c.readingsPictures()...)
	}
	page.Title = "Solution of " + o.name
	page.Subtitle = o.provenance()
	add := func(section report.Section) { page.Sections = append(page.Sections, section) }
	add(report.Section{
		Title:   "Solution",
		Tables:  command.WithRows(o.fittedTable()),
		Figures: draw(append(o.longProfile(), solutions...)...),
	})
	if pictures := o.functionPictures(); pictures != nil {
		add(report.Section{
			Title: "The fitted functions", Paragraphs: []string{functionsText},
			Tables: []report.Table{o.functionsTable()}, Figures: draw(pictures...),
		})
	}
	if pictures := o.gaugePictures(); pictures != nil {
		add(report.Section{Title: "At the gauges", Tables: []report.Table{o.gaugesTable()}, Figures: draw(pictures...)})
	}
	if bands != nil {
		add(report.Section{Title: "How sure is it?", Paragraphs: []string{bandText}, Figures: draw(bands...)})
	}
	add(report.Section{
		Title:      "Can it be trusted?",
		Paragraphs: []string{checksText},
		Tables:     []report.Table{o.checksTable()},
		Figures:    draw(fits...),
	})
	if o.compared() {
		add(o.classicalSection())
	}
	if n := o.network; n != nil {
		add(report.Section{
			Title:      "The network",
			Paragraphs: append(o.networkFaults(), stagesText),
			Tables:     []report.Table{stageTable(s), o.settingsTable(), o.termsTable()},
			Figures:    draw(n.stagesPicture(), n.residualPicture(), n.lossPicture()),
		})
	}
	add(report.Section{Title: "What was given", Tables: []report.Table{solution.ProblemTable(o.file)}})
	return page, err
}

func (o *outcome) provenance() string {
	name := methodNames[o.delivered.Model.Method()]
	switch o.network {
	case o.delivered:
		return fmt.Sprintf("The results come from a stacked-residual network, trained with the %s preset.", o.preset)
	case nil:
		return "The results come from " + name + ", with no network."
	}
	return "The results come from " + name + ". A network was trained too, and is shown only for comparison."
}

// networkFaults returns what the checks found in a network that is not delivered.
func (o *outcome) networkFaults() []string {
	if o.network == o.delivered {
		return nil
	}
	text := "This network is not delivered, and has no part in the model or the field."
	for _, warning := range o.network.Verdict.Notices.Texts(notice.Warning) {
		fault, _, _ := strings.Cut(warning, ";") // Its remedy is moot.
		text += " Its checks found: " + fault + "."
	}
	return []string{text}
}

const (
	bandText = "The band takes the law to be right. Where the readings decide the answer, it is the spread of the " +
		"solutions of 4D-Var that fit them. For a fully stated problem it reaches from the estimate to a " +
		"finite-volume solution, and beyond by that solution's own error."
	functionsText = "The readings choose how smooth each function is. Its band is wide where they say little of it."
	checksText    = "The checks use no truth. A misfit is a root mean square error, in the units of the first " +
		"component. The error in the mass balance is the largest change in ∫u dx that the source and the flow " +
		"through the boundaries do not account for. Where the conditions fix the solution, the distance is the worst " +
		"component's mean difference from finite volumes, as a share of its variation. If finite volumes are " +
		"delivered, that is what their stored grid loses."
	stagesText = "Each stage after the first adds a correction, scaled by its α, to the one before, and is trained " +
		"with its own viscosity. Errors are relative L2. " +
		"The best constant shows what knowing only the mean would score."
)

// stageTable lists the stages, with a column for each kind of error that is known.
func stageTable(s summary) report.Table {
	if len(s.Stages) == 0 {
		return report.Table{}
	}
	table := report.Table{Header: []string{"stage", "viscosity", "α"}}
	for i, stage := range s.Stages {
		table.Add(strconv.Itoa(i), command.Rounded(stage.Viscosity), command.Rounded(float64(stage.Alpha)))
	}
	table.Add("best constant", command.None, command.None)
	addErrors := func(heading string, pick func(score) output.Float) {
		if math.IsNaN(float64(pick(s.Constant))) {
			return
		}
		table.Header = append(table.Header, heading)
		for i, row := range table.Rows {
			score := s.Constant
			if i < len(s.Stages) {
				score = s.Stages[i].score
			}
			table.Rows[i] = append(row, command.Percent(float64(pick(score))))
		}
	}
	addErrors("error at the readings", func(s score) output.Float { return s.Readings })
	addErrors("error against the truth", func(s score) output.Float { return s.Truth })
	if len(table.Header) == 3 {
		table.Rows = table.Rows[:len(s.Stages)]
	}
	return table
}

func (o *outcome) fittedTable() report.Table {
	table := report.Table{Header: []string{"parameter", "first guess", "fitted", "standard error"}}
	p, fitted := o.file.Problem, o.delivered.Model.Parameters()
	for _, param := range append(p.Params(), law.Param{Name: "viscosity", Value: p.Viscosity}) {
		spread := command.None
		if value, ok := o.delivered.StandardErrors[param.Name]; ok {
			spread = fmt.Sprintf("%.2g", value)
		}
		if _, function := p.Function(param.Name); slices.Contains(p.Fit, param.Name) && !function {
			table.Add(param.Name, command.Rounded(param.Value), command.Rounded(fitted[param.Name]), spread)
		}
	}
	return table
}

// checksTable sets the figures of the delivered estimate beside the network's own.
func (o *outcome) checksTable() report.Table {
	estimates := o.estimates()
	table := report.Table{Header: []string{"", methodNames[o.delivered.Model.Method()] + ", delivered"}}
	if len(estimates) > 1 {
		table.Header = append(table.Header, "the network's own")
	}
	// add leaves out a row that has no value.
	add := func(label string, cell func(*estimate) string) {
		var cells []string
		for _, e := range estimates {
			cells = append(cells, cell(e))
		}
		if slices.ContainsFunc(cells, func(text string) bool { return text != command.None }) {
			table.Add(append([]string{label}, cells...)...)
		}
	}
	for k, c := range o.delivered.components {
		add("relative L1 error"+c.Of+" against the truth", func(e *estimate) string {
			return scientific(e.components[k].finalScore().TruthL1)
		})
		add("relative L2 error"+c.Of+" against the truth", func(e *estimate) string {
			return scientific(e.components[k].finalScore().Truth)
		})
		if c.Index >= len(o.file.Components()) { // A level's datum makes its relative errors arbitrary.
			add("RMS error"+c.Of+" against the truth", func(e *estimate) string {
				return command.Rounded(float64(e.components[k].finalScore().TruthRMS))
			})
		}
	}
	add("misfit on the training data", func(e *estimate) string { return command.Rounded(e.Verdict.Misfit) })
	add("misfit on held-back readings", func(e *estimate) string { return command.Rounded(e.Verdict.HeldBackMisfit) })
	add("error in the mass balance", func(e *estimate) string { return command.Percent(e.Verdict.MassBalance) })
	add("distance from finite volumes, L1", func(e *estimate) string { return command.Percent(e.Verdict.Distance) })
	add("their own error, about", func(e *estimate) string { return command.Percent(e.Verdict.ReferenceError) })
	add("one more sensor would help most at x", func(e *estimate) string { return command.Rounded(e.NextSensor) })
	add("L-BFGS stopped", func(e *estimate) string {
		if e.Finish == nil {
			return command.None
		}
		return fmt.Sprintf("after %d iterations: %s", e.Finish.Iterations, e.Finish.Reason)
	})
	add("passes its checks", func(e *estimate) string {
		if e.Verdict.Passed() {
			return "yes"
		}
		return "no"
	})
	return table
}

// scientific has digits enough for an error far below 1 %.
func scientific(v output.Float) string {
	if math.IsNaN(float64(v)) {
		return command.None
	}
	return fmt.Sprintf("%.2e", v)
}

func (o *outcome) termsTable() report.Table {
	table := report.Table{Caption: "The parts of the last loss, weighted and in scaled units",
		Header: []string{"term", "loss"}}
	for _, term := range o.network.Verdict.Terms {
		table.Add(term.Name, fmt.Sprintf("%.2e", term.Loss))
	}
	return table
}

func (o *outcome) settingsTable() report.Table {
	s, n := o.settings, o.network
	table := report.Table{Caption: "The training"}
	table.Add("readings", fmt.Sprintf("%d, and %d skipped", len(o.file.Problem.Readings), o.file.Skipped))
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
		table.Add("optimizer",
			fmt.Sprintf("%s, at a rate from %g to %g, in %s precision", optimizer, s.Rate, s.FinalRate, o.precision()))
		table.Add("steps", fmt.Sprintf("%d of at most %d", n.Steps-n.Iterations, s.Steps))
		table.Add("points in each step", fmt.Sprintf("%d for the law, %d for the data", s.PhysicsPoints, s.DataPoints))
	}
	if windows := n.Model.Windows(); windows > 1 {
		table.Add("windows of time, each with such a network", strconv.Itoa(windows))
	}
	if g := s.GaussNewton; n.Iterations > 0 {
		table.Add("iterations of Levenberg–Marquardt",
			fmt.Sprintf("%d of at most %d", n.Iterations, g.Iterations*n.Model.Windows()))
		table.Add("points in each iteration", fmt.Sprintf("from %d to %d for the law", g.FirstPoints, g.Points))
	}
	if n.Converged {
		table.Add("converged after", fmt.Sprintf("%d steps", n.Steps))
	}
	table.Add("seed", fmt.Sprint(s.Seed))
	return table
}
