package reconstruct

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/traffic"
)

const windowFiles = "windows/*.json"

// A windowRun trains one plan's windows, with a checkpoint file for each.
type windowRun struct {
	plan    *traffic.Plan
	job     *roadJob
	prefix  string // of the files' names
	bar     *command.Progress
	resumed int // steps, over all windows, that checkpoints held
}

func (r *windowRun) file(window int) string {
	return fmt.Sprintf("windows/%s%d.json", r.prefix, window)
}

// hooks count the finished windows out of total.
func (r *windowRun) hooks(total int) traffic.Hooks {
	done := 0
	return traffic.Hooks{
		Save:     func(window int, data []byte) error { return r.job.folder.WriteBytes(r.file(window), data) },
		Load:     func(window int) ([]byte, error) { return r.job.folder.Read(r.file(window)) },
		Outdated: func(int) { r.job.outdated.Add(1) },
		Finished: func(_, resumedSteps int) {
			done++
			r.resumed += resumedSteps
			r.bar.Update(done, total, "")
		},
	}
}

// explain names the file of a checkpoint that cannot be used.
func (r *windowRun) explain(err error) error {
	if bad, ok := errors.AsType[*traffic.CheckpointError](err); ok {
		return fmt.Errorf("%s: %w: delete that file and repeat with --resume", r.job.folder.Path(r.file(bad.Window)), bad.Err)
	}
	return err
}

func (r *windowRun) train(ctx context.Context) (*traffic.Model, error) {
	defer r.bar.Close()
	model, err := r.plan.Train(ctx, r.hooks(r.plan.Windows()))
	return model, r.explain(err)
}

func (job *roadJob) mainRun(cmd *cobra.Command) *windowRun {
	return &windowRun{plan: job.plan, job: job, bar: command.NewProgress(cmd.ErrOrStderr(), "window")}
}

// train returns the model of all the readings, and the steps that checkpoints held.
func (job *roadJob) train(cmd *cobra.Command, resume bool) (*traffic.Model, int, error) {
	if resume {
		if found, _ := fs.Glob(os.DirFS(job.folder.Path(".")), windowFiles); len(found) == 0 {
			cmd.PrintErrf("no checkpoint in %s; starting afresh\n", job.folder.Path("."))
		} else {
			cmd.PrintErrln("continuing from", job.folder.Path("windows"))
		}
	}
	run := job.mainRun(cmd)
	model, err := run.train(cmd.Context())
	return model, run.resumed, err
}

// trainFold returns the comparison on the readings that fold i leaves out.
func (job *roadJob) trainFold(cmd *cobra.Command, i int) (*traffic.Comparison, error) {
	return job.folds[i].Validate(cmd.Context(), job.settings, func(plan *traffic.Plan) (*traffic.Model, error) {
		bar := command.NewProgress(cmd.ErrOrStderr(), fmt.Sprintf("fold %d/%d, window", i+1, len(job.folds)))
		run := windowRun{plan: plan, job: job, prefix: fmt.Sprintf("fold-%d-", i+1), bar: bar}
		return run.train(cmd.Context())
	})
}

// trainShard trains a share of the windows, and of the folds.
func (job *roadJob) trainShard(cmd *cobra.Command, shard output.Shard) error {
	own := 0
	for window := range job.plan.Windows() {
		if shard.Owns(window) {
			own++
		}
	}
	run := job.mainRun(cmd)
	err := job.plan.TrainShare(cmd.Context(), shard.Owns, run.hooks(own))
	if run.bar.Close(); err != nil {
		return run.explain(err)
	}
	for i := range job.folds {
		if shard.Owns(job.plan.Windows() + i) {
			if _, err := job.trainFold(cmd, i); err != nil && !errors.Is(err, traffic.ErrTooFewReadings) {
				return err
			}
		}
	}
	cmd.PrintErrf("shard %v trained %d of %d windows; when all shards have ended, assemble them with --resume in place of --shard\n", shard, own, job.plan.Windows())
	return nil
}
