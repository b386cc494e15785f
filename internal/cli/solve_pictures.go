package cli

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/figure"
	"github.com/stackpinn/stackpinn/train"
)

const (
	residualPNG = "residual.png"
	readingsPNG = "readings.png"
	stagesPNG   = "stages.png"
	lossPNG     = "loss.png"
)

var solvePictureFiles = []string{residualPNG, readingsPNG, stagesPNG, lossPNG}

func (o *solveOutcome) fieldPicture() picture {
	estimate := figure.Panel{Title: "Estimate", Field: o.estimate(), Scale: &figure.Scale{Label: "u"}, Marks: o.places}
	panels, caption := []figure.Panel{estimate}, "The estimate of u."
	if o.truth != nil {
		panels = []figure.Panel{
			{Title: "Truth", Field: o.truth, Scale: estimate.Scale},
			estimate,
			signedPanel("Difference", "estimate − truth", minus(o.estimate(), o.truth)),
		}
		caption = "The simulated truth, the estimate, and their difference."
	}
	if len(o.places) > 0 {
		caption += fmt.Sprintf(" Dots mark %s.", o.sampleName())
	}
	return picture{fieldPNG, caption, domainMaps(o.Model.Domain(), panels...)}
}

func (o *solveOutcome) sampleName() string {
	if all := len(o.file.Problem.Readings); len(o.places) < all {
		return fmt.Sprintf("%d of the %d readings", len(o.places), all)
	}
	return "the readings"
}

func (o *solveOutcome) verdictPictures() []picture {
	pictures := []picture{{
		residualPNG, "How far the estimate is from obeying the law, in scaled units. Thin lines along shocks are normal; elsewhere, trust it least where the colour is strongest.",
		domainMaps(o.Model.Domain(), signedPanel("Residual", "residual", o.Verdict.Residual)),
	}}
	if len(o.measured) == 0 {
		return pictures
	}
	ends := []float64{slices.Min(o.measured), slices.Max(o.measured)}
	return append(pictures, picture{
		readingsPNG, fmt.Sprintf("The estimate at %s. On the dashed line the two agree.", o.sampleName()),
		figure.Chart{
			Title: "Fit to the readings", X: figure.Axis{Label: "reading"}, Y: figure.Axis{Label: "estimate"},
			Series: []figure.Series{
				{X: ends, Y: ends, Style: figure.Reference},
				{X: o.measured, Y: o.atReadings[len(o.atReadings)-1], Style: figure.Dots},
			},
		},
	})
}

func (o *solveOutcome) stagesPicture() picture {
	panels := []figure.Panel{{Title: "Stage 0", Field: o.stages[0], Scale: &figure.Scale{Label: "u"}}}
	for i := 1; i < len(o.stages); i++ {
		panels = append(panels, signedPanel(fmt.Sprintf("Block %d", i), "correction", minus(o.stages[i], o.stages[i-1])))
	}
	return picture{stagesPNG, "The first stage, and what each block adds to it.", domainMaps(o.Model.Domain(), panels...)}
}

func (o *solveOutcome) lossPicture() picture {
	curve := lossCurve("", o.History)
	return picture{lossPNG, "The loss, averaged over the stages.", figure.Chart{
		Title: "Training", X: figure.Axis{Label: "step"}, Y: figure.Axis{Label: "loss", Log: true}, Series: []figure.Series{curve},
	}}
}

func lossCurve(name string, history []train.Progress) figure.Series {
	curve := figure.Series{Name: name}
	for _, p := range history {
		curve.X, curve.Y = append(curve.X, float64(p.Step)), append(curve.Y, p.Loss)
	}
	return curve
}

// signedPanel maps values of either sign. The largest two in a thousand share the
// end colours, or a spike at a shock would turn all the rest white.
func signedPanel(title, label string, f *field.Field) figure.Panel {
	sizes := make([]float64, len(f.U))
	for i, v := range f.U {
		sizes[i] = math.Abs(v)
	}
	slices.Sort(sizes)
	most := stat.Quantile(0.998, stat.Empirical, sizes, nil)
	return figure.Panel{Title: title, Field: f, Scale: &figure.Scale{Label: label, Palette: figure.Diverging, Min: -most, Max: most}}
}

// minus returns a - b for fields on one grid.
func minus(a, b *field.Field) *field.Field {
	difference := field.New(a.T, a.X)
	floats.SubTo(difference.U, a.U, b.U)
	return difference
}
