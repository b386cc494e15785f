package repro

import (
	"cmp"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/repro"
)

// An experiment is the trials of a plan, in the plan's order.
type experiment struct {
	plan   repro.Plan
	trials []*trial

	protocols []repro.Protocol
	depths    []int // of the stacks, rising
	// featured is the depth that the figures show: the paper's if it was run, or else the deepest.
	featured int
}

func newExperiment(plan repro.Plan, runs []repro.Run) *experiment {
	e := &experiment{plan: plan}
	for _, r := range runs {
		e.trials = append(e.trials, &trial{Run: r})
		if r.Method == repro.StackedResidual {
			e.protocols, e.depths = append(e.protocols, r.Protocol), append(e.depths, r.Blocks)
		}
	}
	slices.Sort(e.depths)
	e.protocols, e.depths = slices.Compact(e.protocols), slices.Compact(e.depths)
	e.featured = slices.Max(e.depths)
	if slices.Contains(e.depths, repro.ComparedBlocks) {
		e.featured = repro.ComparedBlocks
	}
	return e
}

// share returns a shard's trials. They are dealt out longest first, so that
// shards and processors end at about the same time.
func (e *experiment) share(shard output.Shard) []*trial {
	layers := func(t *trial) int {
		s := t.Settings()
		return len(s.BaseWidths) + s.Blocks*len(s.BlockWidths)
	}
	var owned []*trial
	deepestFirst := func(a, b *trial) int { return cmp.Compare(layers(b), layers(a)) }
	for i, t := range slices.SortedStableFunc(slices.Values(e.trials), deepestFirst) {
		if shard.Owns(i) {
			owned = append(owned, t)
		}
	}
	return owned
}

// find returns the trials of one network under one protocol, by scenario and then seed.
func (e *experiment) find(protocol repro.Protocol, method repro.Method, blocks int) []*trial {
	return only(
		e.trials,
		func(t *trial) bool { return t.Protocol == protocol && t.Method == method && t.Blocks == blocks },
	)
}

// shown returns the trials that the figures show for a stack: its first seed on each scenario.
func (e *experiment) shown(protocol repro.Protocol, blocks int) []*trial {
	return only(e.find(protocol, repro.StackedResidual, blocks), func(t *trial) bool { return t.Seed == 1 })
}

func only(trials []*trial, keep func(*trial) bool) []*trial {
	return slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool { return !keep(t) })
}

func (t *trial) estimate() *field.Field { return t.Scenario.Estimate(t.model, t.Blocks) }

type reproSummary struct {
	output.Summary
	Steps   int           `json:"steps"`
	Model   string        `json:"model"` // the run whose model and field stand beside the summary
	Results []reproResult `json:"results"`
}

type reproResult struct {
	Protocol   repro.Protocol `json:"protocol"`
	Method     repro.Method   `json:"method"`
	Blocks     int            `json:"blocks"`
	Scenario   string         `json:"scenario"`
	Seed       uint64         `json:"seed"`
	RelativeL2 float64        `json:"relative_l2"`
	Model      string         `json:"model"`
	Stages     []float64      `json:"stage_relative_l2"`
	Alphas     []float64      `json:"alphas"`
}

// present writes the results of finished trials, and prints their tables.
func (e *experiment) present(cmd *cobra.Command, folder *output.Folder, resumedFrom int, told notice.List) error {
	first := e.shown(e.protocols[0], e.featured)[0]
	model, err := folder.Read(first.file(command.ModelFile))
	if err != nil {
		return err
	}
	if err := folder.WriteBytes(command.ModelFile, model); err != nil {
		return err
	}
	if err := solution.Save(folder, time.Time{}, []string{"u"}, first.estimate()); err != nil {
		return err
	}
	page, err := e.report(cmd.Context(), folder)
	if err != nil {
		return err
	}
	if err := command.PrintTables(cmd, e.headlineTables()...); err != nil {
		return err
	}
	notices := slices.Clone(told)
	if paper := repro.DefaultPlan().Steps; e.plan.Steps != paper {
		notices.Warnf(notice.StepsUnlikePaper,
			"the runs took %d steps and the paper's took %d, so the errors do not compare", e.plan.Steps, paper)
	}
	summary := reproSummary{Summary: command.NewSummary(cmd, first.model.Parameters(), resumedFrom, notices),
		Steps: e.plan.Steps, Model: runFolder(first.Run)}
	for _, t := range e.trials {
		summary.Results = append(summary.Results, reproResult{
			Protocol: t.Protocol, Method: t.Method, Blocks: t.Blocks, Scenario: t.Scenario.Name, Seed: t.Seed,
			RelativeL2: t.relativeL2(), Model: runFolder(t.Run), Stages: t.score.Stages, Alphas: t.model.Alphas(),
		})
	}
	return command.Finish(cmd, folder, page, summary, told...)
}
