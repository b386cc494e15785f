package pinn

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/law"
)

// searchPasses are ever finer. Each tries a parameter at its value times the ratio to every power up to the reach.
var searchPasses = []struct {
	cells, reach int
	ratio        float64
}{{50, 9, 1.5}, {100, 3, 1.15}, {200, 2, 1.06}, {200, 2, 1.02}, {200, 2, 1.006}}

// searchParameters fits those of a system whose conditions fix the solution, by line searches over
// finite-volume runs. It returns nil if no run succeeds.
func searchParameters(ctx context.Context, survey *plan.Survey) *classicalStart {
	best, least := map[string]float64{}, math.Inf(1)
	fitted := survey.Parameters()
	fitted = slices.DeleteFunc(fitted, func(p law.Param) bool { return !slices.Contains(survey.Fit, p.Name) })
	for _, param := range fitted {
		best[param.Name] = param.Value
	}
	for round, pass := range searchPasses {
		least = searchMisfit(ctx, survey, best, pass.cells)
		for _, param := range fitted {
			chosen := best[param.Name]
			centres := []float64{chosen}
			if round == 0 && !param.Positive {
				centres = []float64{cmp.Or(chosen, 1), -cmp.Or(chosen, 1)}
			}
			for _, centre := range centres {
				for power := -pass.reach; power <= pass.reach; power++ {
					best[param.Name] = centre * math.Pow(pass.ratio, float64(power))
					if best[param.Name] == chosen {
						continue
					}
					if misfit := searchMisfit(ctx, survey, best, pass.cells); misfit < least*(1-1e-6) {
						least, chosen = misfit, best[param.Name]
					}
				}
			}
			best[param.Name] = chosen
		}
	}
	if math.IsInf(least, 0) {
		return nil
	}
	return &classicalStart{Parameters: best, Noise: least}
}

// searchMisfit returns the robust misfit of a run, as a share of the range, or infinity if it fails.
func searchMisfit(ctx context.Context, survey *plan.Survey, values map[string]float64, cells int) float64 {
	const threshold = 0.05
	readings, settings := numeric.Thin(survey.Readings, 4096), godunov.DefaultSettings()
	settings.Cells, settings.Times, settings.Order = cells, 11, 2
	solution, err := godunov.SolveSystem(ctx, survey.With(values).Problem, settings, inverse.Points(readings))
	if err != nil {
		return math.Inf(1)
	}
	sum := 0.0
	for i, r := range readings {
		loss, _ := numeric.PseudoHuber((solution.Values[r.Component][i]-r.Value)/survey.Ranges[r.Component], threshold)
		sum += loss
	}
	return math.Sqrt(sum / float64(len(readings)))
}
