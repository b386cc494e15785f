package solve

import (
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/results/figure"
)

const (
	residualPNG = "residual.png"
	readingsPNG = "readings.png"
	stagesPNG   = "stages.png"
	lossPNG     = "loss.png"
)

func pictureFiles(components []string) []string {
	return append(solution.ForEach(components, readingsPNG), residualPNG, stagesPNG, lossPNG, bandPNG, bandProfilesPNG)
}

func (o *solveOutcome) fieldPicture() command.Picture {
	estimate := figure.Panel{Title: "Estimate", Field: o.estimate(), Scale: &figure.Scale{Label: o.component.Name}, Marks: o.places}
	panels, caption := []figure.Panel{estimate}, "The estimate of "+o.component.Name+"."
	if o.truth != nil {
		panels = []figure.Panel{
			{Title: "Truth", Field: o.truth, Scale: estimate.Scale},
			estimate,
			solution.SignedPanel("Difference", "estimate − truth", solution.Minus(o.estimate(), o.truth)),
		}
		caption = "The truth" + solution.Of(o.file, o.component) + ", the estimate, and their difference."
	}
	if len(o.places) > 0 {
		caption += fmt.Sprintf(" Dots mark %s.", o.sampleName())
	}
	return command.Picture{Name: o.component.File(solution.FieldPNG), Caption: caption, Figure: solution.DomainMaps(o.Model.Domain(), panels...)}
}

func (o *solveOutcome) sampleName() string {
	if all := len(o.file.Problem.Readings); len(o.places) < all {
		return fmt.Sprintf("%d of the %d readings", len(o.places), all)
	}
	return "the readings"
}

func (o *solveOutcome) residualPicture() command.Picture {
	return command.Picture{
		Name: residualPNG, Caption: "How far the estimate is from obeying the law, in scaled units. Thin lines along shocks are normal; elsewhere, trust it least where the colour is strongest.",
		Figure: solution.DomainMaps(o.Model.Domain(), solution.SignedPanel("Residual", "residual", o.Verdict.Residual)),
	}
}

func (o *solveOutcome) readingsPictures() []command.Picture {
	if len(o.measured) == 0 {
		return nil
	}
	ends := []float64{slices.Min(o.measured), slices.Max(o.measured)}
	return []command.Picture{{
		Name: o.component.File(readingsPNG), Caption: fmt.Sprintf("The estimate at %s. On the dashed line the two agree.", o.sampleName()),
		Figure: figure.Chart{
			Title: "Fit to the readings" + solution.Of(o.file, o.component), X: figure.Axis{Label: "reading"}, Y: figure.Axis{Label: "estimate"},
			Series: []figure.Series{
				{X: ends, Y: ends, Style: figure.Reference},
				{X: o.measured, Y: o.atReadings[len(o.atReadings)-1], Style: figure.Dots},
			},
		},
	}}
}

func (o *solveOutcome) stagesPicture() command.Picture {
	panels := []figure.Panel{{Title: "Stage 0", Field: o.stages[0], Scale: &figure.Scale{Label: o.component.Name}}}
	for i := 1; i < len(o.stages); i++ {
		panels = append(panels, solution.SignedPanel(fmt.Sprintf("Block %d", i), "correction", solution.Minus(o.stages[i], o.stages[i-1])))
	}
	caption := "The first stage, and what each block adds to it."
	if o.Classical != nil && o.Classical.Leaned {
		caption += " The last includes what the model takes from 4D-Var."
	}
	return command.Picture{Name: stagesPNG, Caption: caption, Figure: solution.DomainMaps(o.Model.Domain(), panels...)}
}

func (o *solveOutcome) lossPicture() command.Picture {
	curve := solution.LossCurve("", o.History)
	return command.Picture{Name: lossPNG, Caption: "The loss, averaged over the stages.", Figure: figure.Chart{
		Title: "Training", X: figure.Axis{Label: "step"}, Y: figure.Axis{Label: "loss", Log: true}, Series: []figure.Series{curve},
	}}
}
