package pinn

import (
	"context"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
)

// searchParameters fits the parameters of a stated system by line searches over finite-volume
// runs, each finer than the last. It returns nil if no run succeeds. Its only error is the context's.
func (p SystemProblem) searchParameters(ctx context.Context) (*classicalStart, error) {
	f, best := newSystemFrame(p), map[string]float64{}
	samples := thin(f.samples(p), 4096)
	points := make([]field.Point, len(samples))
	for i, s := range samples {
		points[i].T, points[i].X = f.place(s.Point)
	}
	misfit := func(cells int) float64 {
		trial := p.Problem
		trial.Values = best
		r, err := godunov.SolveSystem(ctx, trial, godunov.Settings{Cells: cells, Times: 11, CFL: 0.8, Order: 2}, points)
		if err != nil {
			return math.Inf(1)
		}
		sum := 0.0
		for i, s := range samples {
			loss, _ := numeric.PseudoHuber((r.Values[s.component][i]-s.value)/f.ranges[s.component], 0.05)
			sum += loss
		}
		return math.Sqrt(sum / float64(len(samples)))
	}
	var least float64
	for round, pass := range []struct {
		cells, reach int
		ratio        float64
	}{{50, 9, 1.5}, {100, 3, 1.15}, {200, 2, 1.06}, {200, 2, 1.02}, {200, 2, 1.006}} {
		least = misfit(pass.cells)
		for _, param := range p.Law.Params() {
			if !slices.Contains(p.Fit, param.Name) {
				continue
			}
			if round == 0 {
				best[param.Name] = param.Value
			}
			centre, chosen := best[param.Name], best[param.Name]
			if centre == 0 && round == 0 {
				centre = 1
			}
			signs := []float64{1}
			if round == 0 && !param.Positive {
				signs = append(signs, -1)
			}
			for _, sign := range signs {
				for power := -pass.reach; power <= pass.reach; power++ {
					if best[param.Name] = sign * centre * math.Pow(pass.ratio, float64(power)); best[param.Name] == chosen {
						continue
					}
					if value := misfit(pass.cells); value < least*(1-1e-6) {
						least, chosen = value, best[param.Name]
					}
				}
			}
			best[param.Name] = chosen
		}
	}
	if math.IsInf(least, 0) {
		return nil, ctx.Err()
	}
	return &classicalStart{Parameters: best, Noise: least}, ctx.Err()
}

// simulate returns the components of a stated system by finite volumes.
func (p SystemProblem) simulate(ctx context.Context) ([]*field.Field, error) {
	r, err := godunov.SolveSystem(ctx, p.Problem, godunov.Settings{Cells: 500, Times: 401, CFL: 0.8, Order: 2}, nil)
	if err != nil {
		return nil, err
	}
	return r.Fields, nil
}
