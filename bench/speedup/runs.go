package main

import (
	"context"
	"log"
	"path/filepath"
	"time"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/problemfile"
)

// A task is a problem file, and the truth that scores its models.
type task struct {
	path   string
	points []field.Point
	truth  []float64
}

// runs holds the time and the relative L2 error of each of some runs.
type runs struct{ seconds, errors []float64 }

func (r *runs) add(who string, seconds, relativeL2 float64) {
	r.seconds, r.errors = append(r.seconds, seconds), append(r.errors, relativeL2)
	log.Printf("%s: %.3g after %.1f s", who, relativeL2, seconds)
}

func (t task) score(m *pinn.Model) float64 {
	estimate := make([]float64, len(t.points))
	m.Predict(estimate, t.points)
	return field.RelativeL2(estimate, t.truth)
}

// train adds a call of pinn.Train to r. Like the script's, its time has no files or pictures in it.
func (t task) train(
	ctx context.Context, r *runs, preset func(pinn.Problem) pinn.Settings, seed int,
) (*pinn.Model, error) {
	file, err := problemfile.Load(ctx, t.path)
	if err != nil {
		return nil, err
	}
	began := time.Now()
	settings := preset(file.Problem)
	settings.Seed = uint64(seed)
	result, err := pinn.Train(ctx, file.Problem, settings, pinn.Hooks{})
	if err != nil {
		return nil, err
	}
	r.add("training "+filepath.Base(t.path), time.Since(began).Seconds(), t.score(result.Model))
	return result.Model, nil
}
