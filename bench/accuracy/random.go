package main

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/internal/testbed/randomproblem"
	"github.com/stackpinn/stackpinn/pinn"
)

const mostRandom = 10_000

// A run is right within one relative L1 error, and wrong beyond another.
const right, wrong = 0.03, 0.05

// randomTasks returns the random problems of a range of seeds, each scored against
// a converged finite-volume solution.
func randomTasks(first, last uint64) (tasks []task) {
	for i := range last - first + 1 {
		p := randomproblem.New(first + i)
		prepare := func(ctx context.Context) (pinn.Problem, scorer, error) {
			truth, _, err := p.Truth(ctx, 101, 400)
			return pinn.Problem{
				Problem: p.Problem,
			}, func(r *pinn.Result) float64 { return field.RelativeL1(estimate(r, truth), truth.U) }, err
		}
		tasks = append(tasks, task{group: "random", name: fmt.Sprint(first + i), measure: p.Description, prepare: prepare})
	}
	return tasks
}

// printRandom prints a row for each problem, and three counts. It is an error unless
// nine in ten are right, none is silently wrong, and at most one in ten is right but warned of.
func printRandom(w io.Writer, tasks []task, outcomes []outcome) error {
	table := report.Table{Header: []string{"seed", "relative L1", "seconds", "warnings"}}
	var within, silent, falseAlarms int
	for i, o := range outcomes {
		fmt.Fprintf(w, "%s: %s\n", tasks[i].name, tasks[i].measure)
		table.Add(tasks[i].name, fmt.Sprintf("%.3g", o.score()), fmt.Sprintf("%.0f", o.Seconds), o.warnings())
		switch warned := len(o.Warnings) > 0 || o.Diverged; {
		case o.score() <= right:
			if within++; warned {
				falseAlarms++
			}
		case o.score() > wrong && !warned:
			silent++
		}
	}
	fmt.Fprintln(w)
	table.WriteText(w)
	n := len(outcomes)
	fmt.Fprintf(w, "\nwithin %g %%: %d of %d\nover %g %% without a warning: %d\nright with a warning: %d\n",
		100*right, within, n, 100*wrong, silent, falseAlarms)
	if 10*within < 9*n || silent > 0 || 10*falseAlarms > n {
		return errors.New("a bound was missed: nine in ten within, none wrong without a warning, and one in ten " +
			"right with one")
	}
	return nil
}
