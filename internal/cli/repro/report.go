package repro

import (
	"context"
	"fmt"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
)

// report draws the pictures into folder, and returns the page that shows them.
func (e *experiment) report(ctx context.Context, folder *output.Folder) (page report.Report, err error) {
	page.Title = "The paper's experiment"
	page.Subtitle = fmt.Sprintf("Eshkofti and Barreau, arXiv 2503.14222, rerun with %d steps of Adam a run", e.plan.Steps)
	begin := func(title, paragraph string, tables ...report.Table) {
		page.Sections = append(page.Sections, report.Section{Title: title, Paragraphs: []string{paragraph}, Tables: tables})
	}
	// Each picture is drawn as it is made, so that one scenario's fields are held at a time.
	draw := func(p command.Picture) {
		if err == nil {
			err = ctx.Err()
		}
		if err == nil {
			var figures []report.Figure
			figures, err = command.SavePictures(folder, p)
			section := &page.Sections[len(page.Sections)-1]
			section.Figures = append(section.Figures, figures...)
		}
	}

	begin("Table I: error against depth",
		"The error is ‖estimate − truth‖₂ / ‖truth‖₂ over Godunov's solution on 500 cells at 201 times. "+
			"The interior protocol trains on a grid of values inside the road, as the authors' code does. "+
			"The boundary protocol trains on its edges, as their text says. "+
			"The paper's own road cannot be recovered, so its row is a guide and not a like-for-like figure.",
		command.WithRows(e.depthTable(), e.seedTable(), e.constantTable())...)
	if len(e.depths) > 1 {
		draw(e.depthPicture())
	}
	if e.plan.Compare {
		begin(
			"Figure 4: three methods",
			"The networks have about as many weights, and the same data, steps and settings. "+
				"The two stacks have three blocks and the same viscosities.",
			e.comparisonTable(),
		)
		for _, protocol := range e.protocols {
			draw(e.comparisonPicture(protocol))
		}
	}
	var featured []*trial
	for _, protocol := range e.protocols {
		featured = append(featured, e.shown(protocol, e.featured)...)
	}
	begin("Figure 5: the reconstruction", "The simulated truth, the last stage's estimate, and their difference.")
	for _, t := range featured {
		draw(t.fieldPicture())
	}
	if e.featured > 0 {
		begin("Figure 6: the blocks' corrections", "Block i adds |αᵢ| Nᵢ(t, x, û) to the stage before it.")
		for _, t := range featured {
			draw(t.blocksPicture())
		}
	}
	begin("Training", "The loss is the mean over the stages of misfit and residual, in scaled units, plus the penalty. "+
		"It includes the smooth early stages, so it does not rank the depths.", e.settingsTable())
	for _, protocol := range e.protocols {
		draw(e.lossesPicture(protocol))
	}
	begin(
		"The runs",
		"Each run's model is in a folder that predict accepts. "+command.SummaryFile+" lists them.",
		e.runTable(),
	)
	return page, err
}
