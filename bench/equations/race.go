package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/stackpinn/stackpinn/bench/internal/suite"
	"github.com/stackpinn/stackpinn/pde"
)

// A replay is the input of bench/peers/equations.py. Its coordinates are the two that the problem has.
type replay struct {
	Name   string       `json:"name"`
	Seed   uint64       `json:"seed"`
	Rounds []round      `json:"rounds"`
	Points [][2]float64 `json:"points"`
	Truths [][]float64  `json:"truths"`
}

type round struct {
	Box        [2][2]float64 `json:"box"` // its least corner, and its greatest
	Weights    int           `json:"weights"`
	Iterations int           `json:"iterations"`
}

// An outcome is that of one whole run. Its error is the worst output's.
type outcome struct{ seconds, relativeL2 float64 }

// race solves to ever finer tolerances, in turns with JAX. It prints each run, and then how soon each
// side reaches each power of ten.
func race(ctx context.Context, name string, s pde.Settings, python string) error {
	tolerances := map[string][]float64{"kdv": {1e-2, 1e-3, 1e-4}, "kovasznay": {1e-2, 1e-3, 1e-4, 1e-5}}
	if tolerances[name] == nil {
		return fmt.Errorf("the JAX program solves kdv and kovasznay, not %s", name)
	}
	b := benchmarks[name]()
	r := replay{Name: name, Seed: s.Seed}
	points, truths := b.answer()
	r.Truths = truths
	for _, p := range points {
		if b.Domain.T == (pde.Axis{}) {
			r.Points = append(r.Points, [2]float64{p.X, p.Y})
		} else {
			r.Points = append(r.Points, [2]float64{p.T, p.X})
		}
	}

	var ours, theirs []outcome
	for _, s.Tolerance = range tolerances[name] {
		r.Rounds, s.Progress = nil, r.recorder(b.Domain)
		start := time.Now()
		solution, err := pde.Solve(ctx, b.Problem, s)
		if err != nil {
			return err
		}
		seconds := time.Since(start).Seconds()
		errors, err := relativeErrors(solution, points, truths)
		if err != nil {
			return err
		}
		own := outcome{seconds, slices.Max(errors)}
		peer, err := r.run(ctx, python)
		if err != nil {
			return err
		}
		fmt.Printf("tolerance %.0e: %.2g in %.1f s; JAX %.2g in %.1f s\n",
			s.Tolerance, own.relativeL2, own.seconds, peer.relativeL2, peer.seconds)
		ours, theirs = append(ours, own), append(theirs, peer)
	}
	for goal := 1e-1; goal > 1e-9; goal /= 10 {
		if own, peer := timeTo(goal, ours), timeTo(goal, theirs); !math.IsNaN(own + peer) {
			fmt.Printf("error %.0e: %.1f s; JAX %.1f s, or %.1f times as long\n", goal, own, peer, peer/own)
		}
	}
	return nil
}

// recorder returns a function that adds each round to the replay.
func (r *replay) recorder(d pde.Domain) func(pde.Progress) {
	var last pde.Progress
	return func(p pde.Progress) {
		first, second := p.Window, d.X
		if first == (pde.Axis{}) {
			first, second = d.X, d.Y
		}
		if p.Window != last.Window {
			last.Iterations = 0
		}
		box := [2][2]float64{{first.Min, second.Min}, {first.Max, second.Max}}
		r.Rounds, last = append(r.Rounds, round{box, p.Weights, p.Iterations - last.Iterations}), p
	}
}

func (r *replay) run(ctx context.Context, python string) (o outcome, err error) {
	root, err := suite.Root(ctx)
	if err != nil {
		return o, err
	}
	input, err := json.Marshal(r)
	if err != nil {
		return o, err
	}
	command := exec.CommandContext(ctx, python, filepath.Join(root, "bench", "peers", "equations.py"))
	command.Stdin, command.Stderr = bytes.NewReader(input), os.Stderr
	printed, err := command.Output()
	if err != nil {
		return o, fmt.Errorf("the JAX program: %w", err)
	}
	_, err = fmt.Sscan(string(printed), &o.seconds, &o.relativeL2)
	return o, err
}

// timeTo interpolates, in logarithms, between the first two runs whose errors enclose the goal. It is NaN if none do.
func timeTo(goal float64, runs []outcome) float64 {
	for i, after := range runs[1:] {
		if before := runs[i]; before.relativeL2 > goal && goal >= after.relativeL2 {
			share := math.Log(goal/before.relativeL2) / math.Log(after.relativeL2/before.relativeL2)
			return before.seconds * math.Pow(after.seconds/before.seconds, share)
		}
	}
	return math.NaN()
}
