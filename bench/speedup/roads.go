package main

import (
	"context"
	"fmt"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/internal/testbed/roads"
)

// roads solves the four roads from their readings at the first time and both ends.
func (b *bench) roads(ctx context.Context) error {
	var tasks []task
	for n := 1; n <= roads.Count; n++ {
		road, keys := roads.Problem(n), `name = "greenshields"`
		truth, err := roads.FineTruth(ctx, road)
		if err != nil {
			return err
		}
		for _, param := range road.Flux.Params() {
			keys += fmt.Sprintf("\n%s = %v", param.Name, param.Value)
		}
		path, err := b.pose(roads.Name(n), keys, road.Domain, roads.Boundary(truth))
		if err != nil {
			return err
		}
		tasks = append(tasks, task{path, truth.Points(), truth.U})
	}
	binaries := []string{b.binary}
	if *release != "" {
		binaries = append(binaries, *release)
	}
	var seconds, percent [2][]float64 // the means over the roads: ours, and the release's
	for seed := 1; seed <= *rounds; seed++ {
		var round [2]runs
		for _, t := range tasks {
			for i, binary := range binaries {
				if err := b.solve(ctx, &round[i], binary, t, seed); err != nil {
					return err
				}
			}
		}
		for i := range binaries {
			seconds[i], percent[i] = append(
				seconds[i],
				stat.Mean(round[i].seconds, nil),
			), append(
				percent[i],
				100*stat.Mean(round[i].errors, nil),
			)
		}
	}
	b.row("roads: mean relative L2", "%.2f %%", percent[0], "2.5 %")
	b.row("  the release's", "%.2f %%", percent[1], "")
	b.row("  a run of solve", "%.1f s", seconds[0], "")
	b.row("  the release's", "%.1f s", seconds[1], "")
	b.ratio("  over the release's", seconds[0], seconds[1], "0.6")
	return nil
}
