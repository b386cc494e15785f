package pinn

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/train"
)

// ErrChanged is the error of a checkpoint that belongs to another run.
var ErrChanged = errors.New(
	"the problem or the settings have changed since the checkpoint; restore them, or start afresh",
)

var checkpointKind = stored.Kind{Name: "checkpoint", Newest: 2}

// methodVersion goes up with each release that changes the defaults or what the weights mean.
const methodVersion = 1

// checkpoint is the state of a run.
type checkpoint struct {
	Method   int       `json:"method"`
	Settings *Settings `json:"settings"`
	Input    string    `json:"input"` // the hash of the problem
	// Start is what a run under Settings.Lean took from a classical fit.
	Start *classicalStart `json:"start,omitempty"`

	// The State is that of the window which begins at Position.
	Finished []finishedWindow   `json:"finished,omitempty"`
	Position *training.Position `json:"position,omitempty"`
	training.State

	migration
}

// finishedWindow is what a checkpoint keeps of one.
type finishedWindow struct {
	Window plan.Window     `json:"window"`
	Before int             `json:"before"` // the steps of the run until it began
	Params []float64       `json:"params"`
	Memory training.Memory `json:"memory"`
	training.Course
}

func (w finishedWindow) state() *training.State {
	main := train.State{Params: w.Params, Step: w.Steps, History: w.History}
	return &training.State{Main: main, Memory: w.Memory.Clone()}
}

// openCheckpoint returns the one that the hooks resume, or else that of a new run.
func openCheckpoint(task inverse.Task, s Settings, hooks Hooks) (*checkpoint, error) {
	c := &checkpoint{Method: methodVersion, Settings: new(s.withOptionsOf(Settings{}))}
	if hooks.Checkpoint != nil || hooks.Resume != nil {
		c.Input = task.Hash()
	}
	switch {
	case hooks.Resume != nil:
		return c.resume(task, hooks.Resume)
	case hooks.Checkpoint != nil:
		return c, s.validate(bytesIfCheckpointed)
	}
	return c, s.validate(bytesIfNot)
}

// resume returns the checkpoint in data, if it belongs to the same run as c.
func (c *checkpoint) resume(task inverse.Task, data []byte) (*checkpoint, error) {
	var content json.RawMessage
	if err := checkpointKind.Read(bytes.NewReader(data), &content); err != nil {
		return nil, err
	}
	found := new(checkpoint)
	if err := json.Unmarshal(content, found); err != nil {
		return nil, fmt.Errorf("the checkpoint is malformed: %w", err)
	}
	if found.Method < methodVersion {
		if err := found.migrate(c, task.Domain, content); err != nil {
			return nil, err
		}
	}
	switch {
	case found.Method > methodVersion:
		return nil, errors.New("the checkpoint is from a newer stackpinn; upgrade, or start afresh")
	case found.Input != c.Input || found.Settings == nil:
		return nil, ErrChanged
	case found.Settings.Seed != c.Settings.Seed:
		return nil, fmt.Errorf("the run began with Seed = %d: %w", found.Settings.Seed, ErrChanged)
	}
	if began := found.Settings.differences(*c.Settings); began != "" && !found.Migrated {
		return nil, fmt.Errorf("the run began with %s: %w", began, ErrChanged)
	}
	return found, found.Settings.validateRanges()
}

// step returns how many steps the run has taken.
func (c *checkpoint) step() int {
	steps := c.Position.Spent + stepsOf(c.State)
	for _, w := range c.Inherited {
		steps += stepsOf(w.State)
	}
	return steps
}

func stepsOf(state training.State) int {
	if state.Finish == nil {
		return state.Main.Step
	}
	return state.Main.Step + state.Finish.Step
}

func (c *checkpoint) save(hooks Hooks) error {
	if hooks.Checkpoint == nil {
		return nil
	}
	var data bytes.Buffer
	if err := checkpointKind.Write(&data, checkpointKind.Newest, c); err != nil {
		return err
	}
	return hooks.Checkpoint(data.Bytes())
}

// withOptionsOf returns s with those of other's settings that have no part in the training.
func (s Settings) withOptionsOf(other Settings) Settings {
	s.Threads, s.Compare, s.Bands = other.Threads, other.Compare, other.Bands
	return s
}

// differences lists the settings in which s is not like other.
func (s Settings) differences(other Settings) string {
	var list []string
	var compare func(own, others reflect.Value)
	compare = func(own, others reflect.Value) {
		for f, value := range own.Fields() {
			switch theirs := others.FieldByIndex(f.Index); {
			case value.Kind() == reflect.Struct:
				compare(value, theirs)
			case !reflect.DeepEqual(value.Interface(), theirs.Interface()):
				list = append(list, fmt.Sprintf("%s = %v", f.Name, value))
			}
		}
	}
	compare(reflect.ValueOf(s), reflect.ValueOf(other))
	return strings.Join(list, ", ")
}
