package fourdvar_test

import (
	"context"
	"fmt"
	"log"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/fourdvar"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
)

// Three sensors see a queue's tail move upstream at 0.3, which tells the free speed.
func ExampleSolve() {
	p := fourdvar.Problem{Fit: []string{"free_speed"}}
	p.Flux = lwr.Greenshields{FreeSpeed: 20, JamDensity: 1}
	p.Domain = law.Domain{T: law.Interval{Max: 3}, X: law.Interval{Max: 1}}
	for _, at := range field.New(field.Nodes(0, 3, 200), []float64{0.2, 0.5, 0.8}).Points() {
		density := law.Piecewise{Breaks: []float64{0.95 - 0.3*at.T}, Values: []float64{0.3, 0.9}}.At(at.X)
		p.Readings = append(p.Readings, law.Reading{T: at.T, X: at.X, U: density})
	}
	p.Left, p.Right = law.Constant(0.3), law.Constant(0.9)
	p.Initial = law.Piecewise{Breaks: []float64{0.95}, Values: []float64{0.3, 0.9}}

	settings := fourdvar.DefaultSettings()
	settings.Cells = 100
	analysis, err := fourdvar.Solve(context.Background(), p, settings)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.1f\n", analysis.Parameters["free_speed"])
	// Output: 1.5
}
