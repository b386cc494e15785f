package main

import (
	"bytes"
	"context"
	"os"

	"github.com/stackpinn/stackpinn/internal/results/figure"
	"github.com/stackpinn/stackpinn/pinn"
)

// plot draws error against time. Our schedules depend on a run's length, so each of our points is a whole run.
func (b *bench) plot(ctx context.Context) error {
	const seed, scriptSeconds = 1, 60
	t, err := b.burgersTask()
	if err != nil {
		return err
	}
	chart := figure.Chart{
		Title: "Viscous Burgers",
		X:     figure.Axis{Label: "seconds", Log: true},
		Y:     figure.Axis{Label: "relative L2 error", Log: true},
	}
	for _, line := range []struct {
		name    string
		preset  func(pinn.Problem) pinn.Settings
		lengths []float64 // as shares of the preset's iterations
	}{
		{"sharp", pinn.Sharp, []float64{0.125, 0.25, 0.5, 1, 2}},
		{"precise", pinn.Precise, []float64{0.125, 0.375}},
	} {
		var r runs
		for _, length := range line.lengths {
			if _, err := t.train(ctx, &r, func(p pinn.Problem) pinn.Settings {
				s := line.preset(p)
				s.GaussNewton.Iterations = int(length * float64(s.GaussNewton.Iterations))
				return s
			}, seed); err != nil {
				return err
			}
		}
		chart.Series = append(chart.Series, figure.Series{Name: line.name, X: r.seconds, Y: r.errors})
	}
	if *python != "" {
		curve, err := b.script(ctx, seed, scriptSeconds, 0)
		if err != nil {
			return err
		}
		chart.Series = append(chart.Series, figure.Series{Name: "NumPy script", X: curve.seconds, Y: curve.errors})
	}
	var picture bytes.Buffer
	if err := chart.WritePNG(&picture); err != nil {
		return err
	}
	return os.WriteFile(*plot, picture.Bytes(), 0o644)
}
