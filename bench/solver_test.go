package bench

import (
	"fmt"
	"math"
	"testing"

	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/pinn"
)

// breakingWave is a sine that steepens into a shock in the unit square.
var breakingWave = law.Problem{
	Flux:    law.Burgers{},
	Domain:  law.Domain{T: law.Interval{Max: 1}, X: law.Interval{Max: 1}},
	Initial: law.ConditionFunc(func(x float64) float64 { return math.Sin(2 * math.Pi * x) }),
}

// BenchmarkPredict evaluates the paper's model. In potential form the state is
// a derivative of the output, which takes a second channel.
func BenchmarkPredict(b *testing.B) {
	const count = 100_000
	points, states := randomPoints(count, newRand()), make([]float64, count)
	for i, form := range []pinn.Form{pinn.Strong, pinn.Potential} {
		problem := pinn.Problem{Problem: breakingWave}
		settings := pinn.Paper(problem)
		settings.Form, settings.Steps = form, 1
		result, err := pinn.Train(b.Context(), problem, settings, pinn.Hooks{})
		if err != nil {
			b.Fatal(err)
		}
		flops := float64((i+1)*count) * productFlops(paperModel(settings.Blocks).Shapes())
		b.Run("form="+string(form), func(b *testing.B) {
			measure(b, flops, func() { result.Model.Predict(states, points) })
			b.ReportMetric(nanosecondsEach(b)/count, "ns/point")
		})
	}
}

// BenchmarkGodunov is a whole run of the paper's scheme, which keeps 201 times.
func BenchmarkGodunov(b *testing.B) {
	for _, cells := range []int{500, 4500} {
		b.Run(fmt.Sprint("cells=", cells), func(b *testing.B) {
			settings, steps := godunov.DefaultSettings(), 0
			settings.Cells, settings.Paper = cells, true
			measure(b, 0, func() {
				result, err := godunov.Solve(b.Context(), breakingWave, settings)
				if err != nil {
					b.Fatal(err)
				}
				steps = result.Steps
			})
			b.ReportMetric(nanosecondsEach(b)/float64(cells*steps), "ns/cell-step")
		})
	}
}
