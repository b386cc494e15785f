package solve

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/train"
)

const checkpointFile = "checkpoint.json"

// errWouldTrain says that a folder has a model which its checkpoint, if it has one, does not give back.
var errWouldTrain = errors.New("the model would be trained again")

// hasEnded reports whether an earlier call came to the end of training.
func hasEnded(folder *output.Folder) bool { return folder.Has(command.ModelFile) || folder.Finished() }

// train runs the job with checkpoints in folder. Like [pinn.TrainSystem], it returns
// both a result and an error if training diverges. No step is taken once training has ended.
func (j *job) train(cmd *cobra.Command, folder *output.Folder, classical *pinn.Result) (*pinn.Result, error) {
	checkpoint, err := folder.Read(checkpointFile)
	switch {
	case err != nil:
		return nil, err
	case checkpoint != nil:
		cmd.PrintErrln("continuing from", folder.Path(checkpointFile))
	case hasEnded(folder):
		return nil, errWouldTrain
	case j.resume:
		cmd.PrintErrf("no checkpoint in %s; starting afresh\n", folder.Path("."))
	}

	ctx, cancel := context.WithCancelCause(cmd.Context())
	defer cancel(nil)
	bar := command.NewProgress(cmd.ErrOrStderr(), "step")
	defer bar.Close()
	var saveErr error
	hooks := pinn.Hooks{
		Resume: checkpoint,
		Checkpoint: func(data []byte) error {
			saveErr = folder.WriteBytes(checkpointFile, data)
			return saveErr
		},
		Progress: func(p train.Progress) {
			bar.Update(p.Step, p.Steps, fmt.Sprintf("loss %.2e", p.Loss))
			if p.Step == p.Steps && j.settings.LBFGS > 0 {
				bar.Printf("finishing with up to %d iterations of L-BFGS", j.settings.LBFGS)
			}
		},
	}
	if hasEnded(folder) {
		hooks = pinn.Hooks{Resume: checkpoint, Progress: func(train.Progress) { cancel(errWouldTrain) }}
	}
	hooks.Classical = classical
	result, err := pinn.TrainSystem(ctx, j.file.Problem, j.settings, hooks)
	switch {
	case context.Cause(ctx) == errWouldTrain:
		return nil, errWouldTrain
	case result != nil || saveErr != nil || errors.Is(err, context.Canceled):
		return result, err
	case errors.Is(err, pinn.ErrChanged):
		return nil, folder.Changed()
	case checkpoint != nil:
		return nil, fmt.Errorf("%s: %w with --force", folder.Path(checkpointFile), err)
	}
	return nil, fmt.Errorf("%s: %w", j.file.Path, err)
}
