package pinn

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/stackpinn/stackpinn/internal/pinn/plan"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/law"
)

// migration is the part of a checkpoint that an earlier release began. Training goes on from its
// weights by today's method, in the windows that it had.
type migration struct {
	Migrated bool `json:"migrated,omitempty"`
	// Inherited holds those of the InheritedWindows that are still to be taken over.
	Inherited        []inheritedWindow `json:"inherited,omitempty"`
	InheritedWindows int               `json:"inherited_windows,omitempty"`
	// Retrained says that some weights could not go on from their step.
	Retrained bool `json:"retrained,omitempty"`
}

type inheritedWindow struct {
	Window plan.Window      `json:"window"`
	State  training.State   `json:"state"`
	Course *training.Course `json:"course,omitempty"` // if it was finished
}

// migrate turns a checkpoint of version 1 into one of the run that fresh begins. That version has
// no hash that can be checked, and at first had no settings.
func (c *checkpoint) migrate(fresh *checkpoint, d law.Domain, content []byte) error {
	var earlier struct {
		Windows []plan.Window `json:"windows"`
	}
	if err := json.Unmarshal(content, &earlier); err != nil {
		return fmt.Errorf("the checkpoint is malformed: %w", err)
	}
	windows := earlier.Windows
	if len(windows) < 2 {
		windows = []plan.Window{{Domain: d}}
	}
	if windows[0].Domain.T.Min != d.T.Min || windows[len(windows)-1].Domain.T.Max != d.T.Max {
		return ErrChanged
	}
	for i, w := range windows {
		inherited := inheritedWindow{Window: w}
		switch {
		case i < len(c.Finished):
			inherited.State, inherited.Course = *c.Finished[i].state(), &c.Finished[i].Course
		case i == len(c.Finished):
			inherited.State = c.State
		}
		c.Inherited = append(c.Inherited, inherited)
	}
	if c.Settings == nil {
		c.Settings = new(*fresh.Settings)
		if history := c.Main.History; len(history) > 0 {
			c.Settings.Steps = history[0].Steps
		}
	}
	c.Method, c.Input, c.Migrated, c.InheritedWindows = methodVersion, fresh.Input, true, len(windows)
	c.Finished, c.State = nil, training.State{}
	return nil
}

// inherit is next for the first inherited window.
func (m *march) inherit(ctx context.Context) (*window, *finishedWindow, error) {
	c := m.checkpoint
	inherited := c.Inherited[0]
	c.Inherited[0] = inheritedWindow{Window: inherited.Window}
	if inherited.State.Main.Params != nil {
		c.State = inherited.State
	}
	w, err := m.open(ctx, inherited.Window, &c.State)
	switch {
	case err != nil:
		return nil, nil, err
	case inherited.State.Main.Params == nil && !w.trainer.Fits():
		return nil, nil, ErrChanged
	case inherited.State.Main.Params == nil:
	case !w.trainer.Inherit():
		c.Retrained = true
	case inherited.Course != nil:
		w.trainer.Restore(c.Main.Params, 1)
		return w, &finishedWindow{Params: c.Main.Params, Memory: c.Memory.Clone(), Course: *inherited.Course}, nil
	}
	return w, nil, nil
}
