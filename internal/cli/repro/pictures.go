package repro

import (
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/repro"
)

const depthPNG = "table-1.png"

func comparisonPNG(p repro.Protocol) string { return fmt.Sprintf("figure-4-%s.png", p) }
func lossesPNG(p repro.Protocol) string     { return fmt.Sprintf("loss-%s.png", p) }

func (t *trial) figurePNG(number int) string {
	return fmt.Sprintf("figure-%d-%s-%s.png", number, t.Protocol, slug(t.Scenario.Name))
}

// pictureFiles names all the pictures that the experiment may draw.
func (e *experiment) pictureFiles() []string {
	files := []string{depthPNG}
	for _, protocol := range e.protocols {
		files = append(files, comparisonPNG(protocol), lossesPNG(protocol))
		for _, t := range e.shown(protocol, e.featured) {
			files = append(files, t.figurePNG(5), t.figurePNG(6))
		}
	}
	return files
}

func (e *experiment) depthPicture() command.Picture {
	chart := figure.Chart{
		Title: "Table I",
		X:     figure.Axis{Label: "blocks n"},
		Y:     figure.Axis{Label: "relative L2 error [%]"},
	}
	add := func(name string, style figure.Style, errorOf func(blocks int) float64) {
		series := figure.Series{Name: name, Style: style}
		for _, blocks := range e.depths {
			if v := 100 * errorOf(blocks); !math.IsNaN(v) {
				series.X, series.Y = append(series.X, float64(blocks)), append(series.Y, v)
				chart.Y.Max = max(chart.Y.Max, 1.1*v)
			}
		}
		chart.Series = append(chart.Series, series)
	}
	add("the paper", figure.Reference, paperError)
	for _, protocol := range e.protocols {
		add(
			string(protocol),
			figure.Line,
			func(blocks int) float64 { return meanError(e.find(protocol, repro.StackedResidual, blocks)) },
		)
	}
	return command.Picture{Name: depthPNG, Caption: "The mean error of each protocol, beside the paper's.", Figure: chart}
}

// comparisonPicture is Figure 4.
func (e *experiment) comparisonPicture(protocol repro.Protocol) command.Picture {
	plot := figure.BoxPlot{
		Title: fmt.Sprintf("Figure 4, %s protocol", protocol),
		Y:     figure.Axis{Label: "|estimate − truth|", Log: true},
	}
	for _, c := range contenders {
		box := figure.Box{Name: c.label}
		trials := e.find(protocol, c.method, c.blocks)
		stride := 1 + len(trials)/16 // many runs take turns at the points, to bound the memory
		for i, t := range trials {
			differences := solution.Minus(t.estimate(), t.Scenario.Truth).U
			for k := i % stride; k < len(differences); k += stride {
				box.Values = append(box.Values, math.Abs(differences[k]))
			}
		}
		plot.Boxes = append(plot.Boxes, box)
	}
	return command.Picture{Name: comparisonPNG(protocol), Caption: fmt.Sprintf(
		"Point-wise error under the %s protocol, over all scenarios and seeds. "+
			"Boxes span the quartiles, and whiskers the 5th to the 95th percentile.",
		protocol,
	), Figure: plot}
}

// fieldPicture is Figure 5.
func (t *trial) fieldPicture() command.Picture {
	truth, estimate, scale := t.Scenario.Truth, t.estimate(), &figure.Scale{Label: "u"}
	return command.Picture{
		Name:    t.figurePNG(5),
		Caption: fmt.Sprintf("%s: the error is %s.", t.title(), command.Percent(t.relativeL2())),
		Figure: solution.DomainMaps(t.model.Domain(),
			figure.Panel{Title: "Truth", Field: truth, Scale: scale},
			figure.Panel{Title: fmt.Sprintf("Estimate, n = %d", t.Blocks), Field: estimate, Scale: scale},
			solution.SignedPanel("Difference", "estimate − truth", solution.Minus(estimate, truth)),
		),
	}
}

// blocksPicture is Figure 6. The panels take the widest of their scales, so that an idle block looks idle.
func (t *trial) blocksPicture() command.Picture {
	var panels []figure.Panel
	widest, before := new(figure.Scale), t.Scenario.Estimate(t.model, 0)
	for i, alpha := range t.model.Alphas() {
		after := t.Scenario.Estimate(t.model, i+1)
		panel := solution.SignedPanel(
			fmt.Sprintf("Block %d, α = %.2g", i+1, alpha),
			"correction",
			solution.Minus(after, before),
		)
		if panel.Scale.Max >= widest.Max {
			*widest = *panel.Scale
		}
		panel.Scale = widest
		panels, before = append(panels, panel), after
	}
	return command.Picture{
		Name:    t.figurePNG(6),
		Caption: t.title() + ".",
		Figure:  solution.DomainMaps(t.model.Domain(), panels...),
	}
}

func (t *trial) title() string {
	return fmt.Sprintf("%s, %s protocol, n = %d, seed %d", t.Scenario.Name, t.Protocol, t.Blocks, t.Seed)
}

func (e *experiment) lossesPicture(protocol repro.Protocol) command.Picture {
	charts := figure.Charts{Panels: make([]figure.Chart, len(e.plan.Scenarios)), Columns: 2}
	for _, blocks := range e.depths {
		for i, t := range e.shown(protocol, blocks) {
			panel := &charts.Panels[i]
			panel.Title, panel.X, panel.Y = t.Scenario.Name, figure.Axis{Label: "step"}, figure.Axis{Label: "loss", Log: true}
			panel.Series = append(panel.Series, solution.LossCurve(fmt.Sprintf("n = %d", blocks), t.score.History))
		}
	}
	return command.Picture{
		Name:    lossesPNG(protocol),
		Caption: fmt.Sprintf("The loss under the %s protocol, for seed 1.", protocol),
		Figure:  charts,
	}
}
