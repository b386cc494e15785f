package repro

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/repro"
)

// A contender is a network of Figure 4.
type contender struct {
	label  string
	method repro.Method
	blocks int
}

var contenders = []contender{
	{"vanilla, nine layers", repro.DeepVanilla, 0},
	{"Howard's stack", repro.Howard, repro.ComparedBlocks},
	{"stacked residual", repro.StackedResidual, repro.ComparedBlocks},
}

func (e *experiment) headlineTables() []report.Table {
	return []report.Table{e.depthTable(), e.seedTable(), e.comparisonTable()}
}

// depthTable is Table I: a column for each depth, and a row for each scenario.
func (e *experiment) depthTable() report.Table {
	table := report.Table{Caption: "Relative L2 error by number of blocks n", Header: []string{"protocol", "scenario"}}
	if e.plan.Seeds > 1 {
		table.Caption += fmt.Sprintf(", as the mean of %d seeds", e.plan.Seeds)
	}
	for _, blocks := range e.depths {
		table.Header = append(table.Header, fmt.Sprintf("n = %d", blocks))
	}
	add := func(source, scenario string, errorOf func(blocks int) float64) {
		row := []string{source, scenario}
		for _, blocks := range e.depths {
			row = append(row, command.Percent(errorOf(blocks)))
		}
		table.Add(row...)
	}
	add("the paper", "its own road", paperError)
	for _, protocol := range e.protocols {
		for _, scenario := range e.plan.Scenarios {
			add(string(protocol), scenario.Name, func(blocks int) float64 {
				return meanError(
					only(e.find(protocol, repro.StackedResidual, blocks), func(t *trial) bool { return t.Scenario == scenario }),
				)
			})
		}
		if len(e.plan.Scenarios) > 1 {
			add(
				string(protocol),
				"mean",
				func(blocks int) float64 { return meanError(e.find(protocol, repro.StackedResidual, blocks)) },
			)
		}
		if e.plan.NoPhysics {
			add(
				string(protocol),
				"mean with λ = 0",
				func(blocks int) float64 { return meanError(e.find(protocol, repro.NoPhysics, blocks)) },
			)
		}
	}
	return table
}

// seedTable gives the spread of Table I's means. It is empty for one seed.
func (e *experiment) seedTable() report.Table {
	table := report.Table{Caption: "Relative L2 error by seed, as the mean over the scenarios", Header: e.seedHeader("n")}
	if e.plan.Seeds == 1 {
		return table
	}
	for _, protocol := range e.protocols {
		for _, blocks := range e.depths {
			table.Add(e.seedRow(fmt.Sprint(blocks), e.find(protocol, repro.StackedResidual, blocks))...)
		}
	}
	return table
}

// comparisonTable goes with Figure 4. It is empty unless the plan compares.
func (e *experiment) comparisonTable() report.Table {
	table := report.Table{
		Caption: "Relative L2 error of each method by seed, as the mean over the scenarios",
		Header:  e.seedHeader("method"),
	}
	if !e.plan.Compare {
		return table
	}
	for _, protocol := range e.protocols {
		for _, c := range contenders {
			table.Add(e.seedRow(c.label, e.find(protocol, c.method, c.blocks))...)
		}
	}
	return table
}

func (e *experiment) seedHeader(network string) []string {
	header := []string{"protocol", network}
	for seed := range e.plan.Seeds {
		header = append(header, fmt.Sprintf("seed %d", seed+1))
	}
	return append(header, "mean", "standard deviation")
}

func (e *experiment) seedRow(network string, trials []*trial) []string {
	row, means := []string{string(trials[0].Protocol), network}, make([]float64, e.plan.Seeds)
	for i := range means {
		means[i] = meanError(only(trials, func(t *trial) bool { return t.Seed == uint64(i+1) }))
		row = append(row, command.Percent(means[i]))
	}
	mean, deviation := stat.MeanStdDev(means, nil)
	return append(row, command.Percent(mean), command.Percent(deviation))
}

// constantTable gives the error to beat without any network.
func (e *experiment) constantTable() report.Table {
	table := report.Table{
		Caption: "For scale: the error of the best constant",
		Header:  []string{"scenario", "relative L2"},
	}
	for _, s := range e.plan.Scenarios {
		constant := slices.Repeat([]float64{stat.Mean(s.Truth.U, nil)}, len(s.Truth.U))
		table.Add(s.Name, command.Percent(field.RelativeL2(constant, s.Truth.U)))
	}
	return table
}

func (e *experiment) settingsTable() report.Table {
	table := report.Table{
		Caption: "The protocols",
		Header: []string{
			"protocol",
			"readings",
			"penalty",
			"λ",
			"points a step: physics, data",
			"Adam's rate",
			"first α",
			"first layer widened",
		},
	}
	for _, protocol := range e.protocols {
		run := e.shown(protocol, e.featured)[0]
		s, readings, penalty, widened := run.Settings(), "initial and boundary values", "Σα²", "no"
		if protocol == repro.Interior {
			readings, penalty, widened = "100 × 99 grid inside", "mean α⁴", fmt.Sprintf("%g times", s.Start.Widen)
		}
		table.Add(
			string(protocol),
			readings,
			penalty,
			fmt.Sprint(s.Lambda),
			fmt.Sprintf("%d, %d", s.PhysicsPoints, s.DataPoints),
			fmt.Sprintf("%g to %g", s.Rate, s.FinalRate),
			fmt.Sprint(s.Start.Alpha),
			widened,
		)
	}
	return table
}

func (e *experiment) runTable() report.Table {
	table := report.Table{
		Caption: "Every run. A block with α near zero adds nothing.",
		Header: []string{
			"protocol",
			"method",
			"n",
			"scenario",
			"seed",
			"relative L2",
			"each stage's, in %",
			"each block's α",
		},
	}
	list := func(format string, factor float64, values []float64) string {
		var cells []string
		for _, v := range values {
			cells = append(cells, fmt.Sprintf(format, factor*v))
		}
		return strings.Join(cells, ", ")
	}
	for _, t := range e.trials {
		table.Add(string(t.Protocol), string(t.Method), fmt.Sprint(t.Blocks), t.Scenario.Name, fmt.Sprint(t.Seed),
			command.Percent(t.relativeL2()), list("%.1f", 100, t.score.Stages), list("%.3f", 1, t.model.Alphas()))
	}
	return table
}

// paperError returns the entry of the paper's Table I, or NaN if it has none.
func paperError(blocks int) float64 {
	if relativeL2, ok := repro.PaperError(blocks); ok {
		return relativeL2
	}
	return math.NaN()
}

func meanError(trials []*trial) (mean float64) {
	for _, t := range trials {
		mean += t.relativeL2() / float64(len(trials))
	}
	return mean
}
