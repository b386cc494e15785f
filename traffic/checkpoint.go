package traffic

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/train"
)

// A CheckpointError says that what [Hooks.Load] returned is damaged, or belongs
// to another plan.
type CheckpointError struct {
	Window int
	Err    error
}

func (e *CheckpointError) Error() string { return fmt.Sprintf("window %d: %v", e.Window, e.Err) }

// Unwrap returns the cause.
func (e *CheckpointError) Unwrap() error { return e.Err }

var checkpointKind = stored.Kind{Name: "road-checkpoint", Newest: 3}

// methodVersion rises with any change to what a window's block is trained on.
const methodVersion = 5

// A checkpoint holds a window's finished block, or its training so far. The
// first guess is not kept, since it is quick to make again.
type checkpoint struct {
	Method int    `json:"method"` // zero before format 3
	Steps  int    `json:"steps"`
	Input  string `json:"input"`
	Index  int    `json:"index"`

	Block    *finishedBlock `json:"block,omitempty"`
	Training *train.State   `json:"training,omitempty"`

	// Formats 1 and 2 hold a whole window in place of its block, and digests that are not used.
	Window      *estimate.Window `json:"window,omitempty"`
	Fingerprint string           `json:"fingerprint,omitempty"`
	Fit         string           `json:"fit,omitempty"`
}

type finishedBlock struct {
	Params   []float64 `json:"params"`
	Diverged bool      `json:"diverged,omitempty"`
}

// readCheckpoint reads any format.
func readCheckpoint(data []byte) (checkpoint, error) {
	var c checkpoint
	err := checkpointKind.Read(bytes.NewReader(data), &c)
	if c.Window != nil {
		c.Block = &finishedBlock{Params: c.Window.Params}
	}
	return c, err
}

// finishWindow stores window i in w, and returns the steps that a checkpoint saved it.
func (p *Plan) finishWindow(ctx context.Context, i int, w *estimate.Window, hooks Hooks) (resumed int, err error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	if err := p.fit.GuessWindow(i, w); err != nil {
		return 0, err
	}
	last, err := p.load(i, w, hooks)
	if err != nil {
		return 0, err
	}
	if last.Block != nil {
		w.Params, w.Diverged = last.Block.Params, last.Block.Diverged
		return p.settings.Steps, nil
	}
	state := cmp.Or(last.Training, new(train.State))
	resumed = state.Step
	err = p.trainer.TrainWindow(ctx, i, w, state, func(state *train.State) error {
		// Among many windows, the finished ones are checkpoints enough.
		if state.Step == p.settings.Steps || ctx.Err() == nil && p.Windows() >= 10 {
			return nil
		}
		return p.save(checkpoint{Index: i, Training: state}, hooks)
	})
	if err != nil {
		return 0, err
	}
	return resumed, p.save(checkpoint{Index: i, Block: &finishedBlock{w.Params, w.Diverged}}, hooks)
}

func (p *Plan) save(c checkpoint, hooks Hooks) error {
	if hooks.Save == nil {
		return nil
	}
	c.Method, c.Steps, c.Input = methodVersion, p.settings.Steps, p.input
	var data bytes.Buffer
	if err := checkpointKind.Write(&data, checkpointKind.Newest, c); err != nil {
		return err
	}
	return hooks.Save(c.Index, data.Bytes())
}

// load returns the checkpoint of window i, which has its first guess. It is empty if there is none.
func (p *Plan) load(i int, w *estimate.Window, hooks Hooks) (checkpoint, error) {
	if hooks.Load == nil {
		return checkpoint{}, nil
	}
	data, err := hooks.Load(i)
	if err != nil || data == nil {
		return checkpoint{}, err
	}
	c, err := readCheckpoint(data)
	switch {
	case err != nil:
		return c, &CheckpointError{i, err}
	case c.Index != i, c.Input != "" && (c.Input != p.input || c.Steps != p.settings.Steps):
		return c, &CheckpointError{i, errors.New("the checkpoint belongs to other readings or settings; train again")}
	case c.Method == methodVersion:
		return c, nil
	}
	if hooks.Outdated != nil {
		hooks.Outdated(i)
	}
	return p.migrate(c, w), nil
}

// migrate keeps what still serves of another method's checkpoint: a finished block
// that lowers today's loss, or unfinished weights of today's shape.
func (p *Plan) migrate(c checkpoint, w *estimate.Window) checkpoint {
	if c.Block != nil && !p.trainer.Improves(c.Index, w, c.Block.Params) {
		c.Block = nil
	}
	if t := c.Training; t != nil && (len(t.Params) != p.trainer.ParamCount() || t.Step > p.settings.Steps) {
		c.Training = nil
	}
	return c
}
