package reconstruct

import (
	"context"
	"encoding/json"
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
		return fmt.Errorf("%s: %w: delete that file and repeat with --resume", r.job.folder.Path(r.file(bad.Window)),
			bad.Err)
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

// recognise reports whether an earlier release's folder can be this job's.
func (job *roadJob) recognise(folder *output.Folder) bool {
	if folder.Has(command.RoadModelFile) {
		// A damaged model is left for the error that names it.
		model, err := command.LoadFile(folder.Path(command.RoadModelFile), traffic.Load)
		return err != nil || job.plan.MayHaveMade(model) && job.hasStepsOf(folder)
	}
	for window := range job.windows {
		data, _ := folder.Read((&windowRun{}).file(window))
		if data != nil && !job.plan.MayHaveSaved(data) {
			return false
		}
	}
	return true
}

// hasStepsOf is false if the folder's summary names other steps than the job's.
func (job *roadJob) hasStepsOf(folder *output.Folder) bool {
	var summary struct{ Steps int }
	data, _ := folder.Read(output.SummaryFile)
	return json.Unmarshal(data, &summary) != nil || summary.Steps == job.settings.Steps
}

// model returns the folder's model and the steps that the folder held. Only if
// there is none yet does it train and save one.
func (job *roadJob) model(cmd *cobra.Command, resume bool) (*traffic.Model, int, error) {
	if job.folder.Has(command.RoadModelFile) {
		path := job.folder.Path(command.RoadModelFile)
		model, err := command.LoadFile(path, traffic.Load)
		if err == nil && job.calibration != nil && !job.calibration.Corrects(model) {
			err = fmt.Errorf("%s was made without this calibration, and --resume never replaces a model; "+
				"choose another --out, or start afresh with --force", path)
		}
		if err == nil {
			cmd.PrintErrln("keeping the finished model", path)
		}
		return model, job.windows * job.settings.Steps, err
	}
	model, resumed, err := job.train(cmd, resume)
	if err == nil && job.calibration != nil {
		model, err = job.calibration.Apply(model, job.set)
	}
	if err != nil {
		return nil, 0, err
	}
	job.plan = nil
	return model, resumed, job.folder.Write(command.RoadModelFile, model.Save)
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
	if job.folder.Finished() && job.folds == nil {
		cmd.PrintErrln("nothing to train: the run in", job.folder.Path("."), "is finished")
		return nil
	}
	own := 0
	for window := range job.windows {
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
		if shard.Owns(job.windows + i) {
			if _, err := job.trainFold(cmd, i); err != nil && !errors.Is(err, traffic.ErrTooFewReadings) {
				return err
			}
		}
	}
	cmd.PrintErrf("shard %v trained %d of %d windows; when all shards have ended, assemble them with --resume "+
		"in place of --shard\n", shard, own, job.windows)
	return nil
}
