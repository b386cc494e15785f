package repro

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"runtime"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/repro"
	"github.com/stackpinn/stackpinn/train"
)

// A run's folder holds a checkpoint while it trains. Then it holds the model
// and the score, which is written last and marks the run as finished.
const (
	runCheckpointFile = "checkpoint.json"
	runScoreFile      = "score.json"
)

var runScoreKind = stored.Kind{Name: "score", Newest: 1}

var runFiles = []string{"runs/*/" + runCheckpointFile, "runs/*/" + command.ModelFile, "runs/*/" + runScoreFile}

func runFolder(r repro.Run) string {
	return fmt.Sprintf("runs/%s-%s-n%d-%s-seed%d", r.Protocol, r.Method, r.Blocks, slug(r.Scenario.Name), r.Seed)
}

// A trial is one of repro's runs and, once it has finished, its outcome.
type trial struct {
	repro.Run
	model *pinn.Model
	score runScore
}

type runScore struct {
	Stages  []float64        `json:"stages"` // the relative L2 error of each
	History []train.Progress `json:"history"`
}

func (t *trial) relativeL2() float64 { return t.score.Stages[t.Blocks] }

func (t *trial) file(name string) string { return path.Join(runFolder(t.Run), name) }

// trainTrials loads the trials that have finished, and trains and saves the
// others side by side. It returns the number of steps that earlier calls had taken.
func trainTrials(cmd *cobra.Command, folder *output.Folder, trials []*trial, resume bool) (resumedFrom int, err error) {
	var pending []*trial
	begun := 0
	for _, t := range trials {
		if err := t.load(folder); err != nil {
			return 0, t.damaged(folder, err)
		}
		if t.model != nil {
			resumedFrom += t.Steps
			if err := folder.Remove(t.file(runCheckpointFile)); err != nil {
				return 0, err
			}
			continue
		}
		switch {
		case folder.Finished():
			return 0, t.damaged(folder,
				fmt.Errorf("%s is missing from a finished experiment", folder.Path(t.file(runScoreFile))))
		case folder.Has(t.file(runCheckpointFile)):
			begun++
		case folder.Has(t.file(command.ModelFile)):
			return 0, t.damaged(folder,
				fmt.Errorf("%s has neither a score nor a checkpoint", folder.Path(t.file(command.ModelFile))))
		}
		pending = append(pending, t)
	}
	finished := len(trials) - len(pending)
	if finished+begun > 0 {
		cmd.PrintErrf("continuing in %s: %d of %d runs finished, %d at a checkpoint\n", folder.Path("."), finished,
			len(trials), begun)
	} else if resume {
		cmd.PrintErrf("no checkpoint in %s; starting afresh\n", folder.Path("."))
	}

	// Threads within a run wait for each other at every step, and runs never do.
	processors := runtime.GOMAXPROCS(0)
	threads := max(processors/max(len(pending), 1), 1)
	tally := newTally(cmd.ErrOrStderr(), pending, finished)
	defer tally.bar.Close()
	group, ctx := errgroup.WithContext(cmd.Context())
	group.SetLimit(processors)
	starts := make([]int, len(pending))
	for i, t := range pending {
		group.Go(func() (err error) {
			if starts[i], err = t.train(ctx, folder, threads, tally); err == nil {
				tally.finish(t)
			}
			return err
		})
	}
	err = group.Wait()
	for _, step := range starts {
		resumedFrom += step
	}
	return resumedFrom, err
}

// load reads the trial's outcome, if it has finished.
func (t *trial) load(folder *output.Folder) error {
	data, err := folder.Read(t.file(runScoreFile))
	if data == nil || err != nil {
		return err
	}
	if err := runScoreKind.Read(bytes.NewReader(data), &t.score); err != nil {
		return fmt.Errorf("%s: %w", folder.Path(t.file(runScoreFile)), err)
	}
	if t.model, err = command.LoadFile(folder.Path(t.file(command.ModelFile)), pinn.Load); err != nil {
		return err
	}
	if t.model.Stages() != t.Blocks+1 || len(t.score.Stages) != t.Blocks+1 {
		return errors.New("the saved model or score is another run's")
	}
	return nil
}

// train continues from the trial's checkpoint, if any, and returns that one's step.
func (t *trial) train(
	ctx context.Context,
	folder *output.Folder,
	threads int,
	tally *tally,
) (resumedFrom int, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	checkpoint, err := folder.Read(t.file(runCheckpointFile))
	if err != nil {
		return 0, err
	}
	var saveErr error
	result, err := t.Train(ctx, threads, pinn.Hooks{
		Resume: checkpoint,
		Checkpoint: func(data []byte) error {
			saveErr = folder.WriteBytes(t.file(runCheckpointFile), data)
			return saveErr
		},
		Progress: func(p train.Progress) { tally.advance(t, p.Step) },
	})
	switch {
	case result != nil:
	case saveErr != nil || errors.Is(err, context.Canceled):
		return 0, err
	case errors.Is(err, pinn.ErrChanged):
		return 0, folder.Changed()
	case checkpoint != nil:
		return 0, t.damaged(folder, fmt.Errorf("%s: %w", folder.Path(t.file(runCheckpointFile)), err))
	default:
		return 0, fmt.Errorf("%s: %w", t.Scenario.Name, err)
	}
	if err := folder.Write(t.file(command.ModelFile), result.Model.Save); err != nil {
		return 0, err
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w at step %d; leave out that scenario; the last good model is %s", t.Scenario.Name,
			train.ErrDiverged, result.Steps, folder.Path(t.file(command.ModelFile)))
	}
	t.model, t.score = result.Model, runScore{t.Scenario.Score(result.Model), result.History}
	writeScore := func(w io.Writer) error { return runScoreKind.Write(w, 1, t.score) }
	if err := folder.Write(t.file(runScoreFile), writeScore); err != nil {
		return 0, err
	}
	return result.ResumedFrom, folder.Remove(t.file(runCheckpointFile))
}

// damaged adds the remedy that spares the other runs.
func (t *trial) damaged(folder *output.Folder, err error) error {
	stale := folder.Path(runFolder(t.Run))
	if folder.Finished() {
		stale += " and " + folder.Path(command.SummaryFile) + ","
	}
	return fmt.Errorf("%w; to train this one run again, remove %s and use --resume", err, stale)
}

// A tally shows the progress of trials that train side by side.
type tally struct {
	bar *command.Progress

	mu             sync.Mutex
	steps          map[*trial]int
	done, total    int // steps
	finished, runs int
}

func newTally(w io.Writer, pending []*trial, finished int) *tally {
	y := &tally{bar: command.NewProgress(w, "step"), steps: map[*trial]int{}, finished: finished,
		runs: finished + len(pending)}
	for _, t := range pending {
		y.total += t.Steps
	}
	return y
}

func (y *tally) advance(t *trial, step int) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.done += step - y.steps[t]
	y.steps[t] = step
	y.bar.Update(y.done, y.total, "")
}

func (y *tally) finish(t *trial) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.finished++
	y.bar.Printf("run %d/%d  %s  %s", y.finished, y.runs, path.Base(runFolder(t.Run)), command.Percent(t.relativeL2()))
}
