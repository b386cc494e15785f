// Package repro is the repro command.
package repro

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/repro"
)

type reproFlags struct {
	command.RunFlags
	tables    table.Options
	scenarios []string
	protocols []string
	plan      repro.Plan
}

// Command returns the repro command.
func Command() *cobra.Command {
	flags := reproFlags{plan: repro.DefaultPlan()}
	cmd := &cobra.Command{
		Use:   "repro",
		Short: "Rerun the paper's traffic experiment",
		Long: `Repro reruns Table I and Figures 4 to 6 of Eshkofti and Barreau (arXiv 2503.14222).
It simulates each road, trains the paper's network on samples of it, and scores
the network on the whole road. The paper's text and its authors' code disagree,
so there are two protocols:

  interior   the code's: data on a 100 × 99 grid inside the road, penalty mean α⁴
  boundary   the text's: initial and boundary values, penalty Σα²

The default is 32 independent runs, about 20 minutes of processor time. They share
all the processors, and each is saved as it ends.`,
		Example: `  stackpinn repro
  stackpinn repro --resume
  stackpinn repro --scenario road-1 --protocol interior --blocks 0,3 --out quick
  stackpinn repro --scenario road-1 --blocks 3 --compare --seeds 3 --out figure-4
  stackpinn repro --scenario my-road.toml --out mine`,
		Args: command.Arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return reproduce(cmd, &flags)
		},
	}
	cmd.Flags().StringArrayVar(&flags.scenarios, "scenario", nil,
		"use the problem in `FILE`, or one of road-1 to road-4; may be repeated (default all four)")
	cmd.Flags().StringSliceVar(&flags.protocols, "protocol", nil,
		"use only the protocol `NAME`: interior or boundary (default both)")
	cmd.Flags().IntSliceVar(&flags.plan.Blocks, "blocks", flags.plan.Blocks,
		"train a stack for each number of blocks in `LIST`")
	cmd.Flags().Var((*command.PositiveInt)(&flags.plan.Seeds), "seeds", "repeat each run with the seeds 1 to N")
	cmd.Flags().BoolVar(&flags.plan.Compare, "compare", false,
		"add Figure 4: three blocks against Howard's stack and a vanilla network of nine layers")
	cmd.Flags().BoolVar(&flags.plan.NoPhysics, "no-physics", false,
		"also train each stack with λ = 0, to show what the data alone give")
	cmd.MarkFlagFilename("scenario", "toml")
	command.CompleteWith(cmd, "protocol", string(repro.Interior), string(repro.Boundary))
	flags.AddTraining(cmd, fmt.Sprintf("train for N steps, in place of the paper's %d", flags.plan.Steps))
	flags.AddShard(cmd)
	command.AddTableFlags(cmd, &flags.tables)
	return cmd
}

func reproduce(cmd *cobra.Command, flags *reproFlags) error {
	scenarios, err := loadScenarios(cmd.Context(), flags.scenarios, flags.tables)
	if err != nil {
		return err
	}
	plan := flags.planOn(scenarios.list)
	runs, err := plan.Runs()
	if err != nil {
		return err
	}
	experiment := newExperiment(plan, runs)

	files := slices.Concat([]string{command.ModelFile, command.FieldCSVFile, command.FieldNPZFile}, runFiles,
		experiment.pictureFiles())
	folder, err := flags.Open(cmd, output.Run{
		Fingerprint: fingerprint(scenarios.fingerprints, runs),
		Recognise:   experiment.recognises,
		Inputs:      scenarios.paths,
		Files:       files,
	})
	if err != nil {
		return err
	}
	command.Tell(cmd, scenarios.notices)

	resumedFrom, err := trainTrials(cmd, folder, experiment.share(flags.Shard), flags.Resume)
	switch {
	case err != nil:
		return err
	case flags.Shard.IsSet():
		cmd.PrintErrf("shard %s is done; when all are, assemble them with --resume in place of --shard\n", flags.Shard)
		return nil
	}
	return experiment.present(cmd, folder, resumedFrom, scenarios.notices)
}

// fingerprint needs no settings but the steps, since those of the protocols never change.
func fingerprint(scenarios []string, runs []repro.Run) string {
	inputs := []any{scenarios}
	for _, r := range runs {
		inputs = append(inputs, runFolder(r), r.Steps)
	}
	return output.Fingerprint(inputs...)
}

func (f *reproFlags) planOn(scenarios []*repro.Scenario) repro.Plan {
	plan := f.plan
	plan.Scenarios = scenarios
	if f.protocols != nil {
		plan.Protocols = nil
		for _, name := range f.protocols {
			plan.Protocols = append(plan.Protocols, repro.Protocol(name))
		}
	}
	if f.Steps > 0 {
		plan.Steps = f.Steps
	}
	return plan
}
