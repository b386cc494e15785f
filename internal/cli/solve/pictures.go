package solve

import (
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/input/problem"
	"github.com/stackpinn/stackpinn/internal/results/figure"
)

const (
	residualPNG     = "residual.png"
	readingsPNG     = "readings.png"
	stagesPNG       = "stages.png"
	lossPNG         = "loss.png"
	bandPNG         = "band.png"
	bandProfilesPNG = "band-profiles.png"
)

// resultFiles returns the names of all that a run on the file may write.
func resultFiles(file *problem.File) []string {
	names := solution.Names(file)
	files := slices.Concat(solution.Files(names),
		solution.ForEach(names, readingsPNG, gaugesPNG, bandPNG, bandProfilesPNG),
		[]string{command.ModelFile, checkpointFile, residualPNG, stagesPNG, lossPNG, longProfilePNG})
	for _, f := range file.Problem.Functions {
		files = append(files, fittedFile(f.Name, ".csv"), fittedFile(f.Name, ".png"))
	}
	return files
}

func (c *component) fieldPicture() command.Picture {
	estimate := figure.Panel{Title: "Estimate", Field: c.field(), Scale: &figure.Scale{Label: c.Name}, Marks: c.places}
	panels, caption := []figure.Panel{estimate}, "The estimate of "+c.Name+"."
	if c.truth != nil {
		panels = []figure.Panel{
			{Title: "Truth", Field: c.truth, Scale: estimate.Scale},
			estimate,
			solution.SignedPanel("Difference", "estimate − truth", solution.Minus(c.field(), c.truth)),
		}
		caption = "The truth" + c.Of + ", the estimate, and their difference."
	}
	if len(c.places) > 0 {
		caption += fmt.Sprintf(" Dots mark %s.", c.sampleName())
	}
	return command.Picture{
		Name:    c.File(solution.FieldPNG),
		Caption: caption,
		Figure:  c.Maps(c.model.Domain(), panels...),
	}
}

func (c *component) profilesPicture() command.Picture {
	return c.Profiles(c.model.Domain(), c.field(), c.truth)
}

func (c *component) sampleName() string {
	if len(c.places) < c.readings {
		return fmt.Sprintf("%d of the %d readings", len(c.places), c.readings)
	}
	return "the readings"
}

func (c *component) readingsPictures() []command.Picture {
	if len(c.measured) == 0 {
		return nil
	}
	ends := []float64{slices.Min(c.measured), slices.Max(c.measured)}
	return []command.Picture{{
		Name:    c.File(readingsPNG),
		Caption: fmt.Sprintf("The estimate at %s. On the dashed line the two agree.", c.sampleName()),
		Figure: figure.Chart{
			Title: "Fit to the readings" + c.Of,
			X:     figure.Axis{Label: "reading"},
			Y:     figure.Axis{Label: "estimate"},
			Series: []figure.Series{
				{X: ends, Y: ends, Style: figure.Reference},
				{X: c.measured, Y: c.atReadings[c.last()], Style: figure.Dots},
			},
		},
	}}
}

func (c *component) bandPictures() []command.Picture {
	if !c.model.HasBand() {
		return nil
	}
	u, d := c.field(), c.model.Domain()
	low, high := field.New(u.T, u.X), field.New(u.T, u.X)
	c.model.Band(low.U, high.U, u.Points())
	profiles := c.profilesPicture()
	profiles.Name = c.File(bandProfilesPNG)
	profiles.Caption = "The estimate" + c.Of + " and its 90 % band at the first, middle and last time."
	for k, i := range solution.ProfileRows(u) {
		chart := &profiles.Figure.(figure.Charts).Panels[k]
		band := figure.Series{Name: "90 % band", X: u.X, Y: low.Row(i), Upper: high.Row(i), Style: figure.Band}
		chart.Series = slices.Insert(chart.Series, 0, band)
		chart.Y.Min, chart.Y.Max = slices.Min(low.U), slices.Max(high.U)
	}
	width := figure.Panel{
		Title: "Width of the band",
		Field: solution.Minus(high, low),
		Scale: &figure.Scale{Label: c.Name},
		Marks: c.places,
	}
	return []command.Picture{
		{Name: c.File(bandPNG), Caption: "The width of the 90 % band" + c.Of + ".",
			Figure: c.Maps(d, width)},
		profiles,
	}
}

func (e *estimate) residualPicture() command.Picture {
	return command.Picture{
		Name: residualPNG,
		Caption: "How far the network is from obeying the law, in scaled units. " +
			"Thin lines along shocks are normal; elsewhere, it is worst where the colour is strongest.",
		Figure: solution.DomainMaps(e.Model.Domain(), solution.SignedPanel("Residual", "residual", e.Verdict.Residual)),
	}
}

func (e *estimate) stagesPicture() command.Picture {
	c := e.components[0]
	panels := []figure.Panel{{Title: "Stage 0", Field: c.stages[0], Scale: &figure.Scale{Label: c.Name}}}
	for i := 1; i < len(c.stages); i++ {
		correction := solution.Minus(c.stages[i], c.stages[i-1])
		panels = append(panels, solution.SignedPanel(fmt.Sprintf("Block %d", i), "correction", correction))
	}
	caption := "The network's first stage, and what each block adds to it."
	if e.Classical != nil && e.Classical.Leaned {
		caption += " The last includes what the model takes from 4D-Var."
	}
	return command.Picture{Name: stagesPNG, Caption: caption, Figure: solution.DomainMaps(e.Model.Domain(), panels...)}
}

func (e *estimate) lossPicture() command.Picture {
	return command.Picture{Name: lossPNG, Caption: "The loss, averaged over the stages.", Figure: figure.Chart{
		Title:  "Training",
		X:      figure.Axis{Label: "step"},
		Y:      figure.Axis{Label: "loss", Log: true},
		Series: []figure.Series{solution.LossCurve("", e.History)},
	}}
}
