package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"golang.org/x/exp/stats"
	"golang.org/x/perf/benchmath"

	"github.com/stackpinn/stackpinn/bench/internal/suite"
)

const (
	// alpha is stricter than benchstat's own, since many benchmarks are tested at once.
	alpha = 0.01
	// fewestRounds is the smallest sample whose p-value can be below alpha.
	fewestRounds = 5
)

// slowdowns lists the benchmarks whose median time rose by more than the share
// tolerance, where benchstat's test also finds the change significant.
func slowdowns(oldOutput, newOutput []byte, tolerance float64) ([]string, error) {
	before, err := suite.Values(oldOutput, "sec/op")
	if err != nil {
		return nil, err
	}
	after, err := suite.Values(newOutput, "sec/op")
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(after, func(name string, _ []float64) bool { return before[name] == nil })
	if len(after) == 0 {
		return nil, errors.New("no benchmark ran on both sides; check -bench and the revision")
	}
	var slower []string
	thresholds := &benchmath.Thresholds{CompareAlpha: alpha}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		test := benchmath.AssumeNothing.Compare(
			benchmath.NewSample(before[name], thresholds),
			benchmath.NewSample(after[name], thresholds),
		)
		if rise := stats.Median(after[name])/stats.Median(before[name]) - 1; test.P < alpha && rise > tolerance {
			slower = append(slower, fmt.Sprintf("%s by %.0f %%", name, 100*rise))
		}
	}
	return slower, nil
}
