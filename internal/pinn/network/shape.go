// Package network holds a trained stack with the scaling that turns its outputs into
// the states of a law.
package network

import (
	"errors"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// Form is what a stack outputs: the scaled states, or their integrals over x.
type Form string

// The forms.
const (
	Strong    Form = "strong"
	Potential Form = "potential"
)

// Channels returns what a state is read from.
func (f Form) Channels() mlp.Channels {
	if f == Potential {
		return mlp.Slope
	}
	return mlp.Value
}

// State returns the scaled state that an output stands for.
func (f Form) State(out *stack.Jet) dual.Number {
	if f == Potential {
		return out.X
	}
	return out.U
}

// A shape past these limits is refused before anything is allocated.
const (
	MostComponents = 8
	MostFolds      = 32

	mostBlocks   = 32
	mostLayers   = 32
	mostWidth    = 1024
	mostKinks    = 255
	mostWeights  = 5_000_000
	mostFeatures = 64
	mostAnchors  = 256
)

// Shape describes a stack over the scaled domain, as a model file holds it.
type Shape struct {
	Form        Form        `json:"form"`
	Features    stack.Waves `json:"features"`
	BaseWidths  []int       `json:"base_widths"`
	BlockWidths []int       `json:"block_widths"`
	Blocks      int         `json:"blocks"`
	Howard      bool        `json:"howard"`
	Kinks       int         `json:"kinks"`
	// The sizes of Folds follow the features as inputs. Each makes a true corner along its zero.
	Folds stack.Waves `json:"folds,omitempty"`
	// Outputs is zero for one plain output. Otherwise the first stage is kinked, with a
	// plane and these Anchors.
	Outputs int            `json:"outputs,omitempty"`
	Anchors []stack.Anchor `json:"anchors,omitempty"`
}

// Build returns the stack of a valid shape.
func (s Shape) Build() *stack.Stack {
	inputs := foldedWaves{slices.Concat(s.Features, s.Folds), len(s.Features)}
	features, outputs := inputs.Features(), max(s.Outputs, 1)
	kinked := stack.Kinked{Features: features, Outputs: outputs, Kinks: s.Kinks}

	first := stack.Network(features, s.BaseWidths, 1)
	if s.Kinks > 0 || s.Outputs > 0 {
		base := kinked
		base.Hidden, base.Anchors, base.Plane = s.BaseWidths, s.Anchors, s.Outputs > 0
		first = base
	}
	stages := []stack.Stage{first}
	for range s.Blocks {
		switch {
		case s.Kinks > 0:
			kinked.Hidden, kinked.Block = s.BlockWidths, true
			stages = append(stages, kinked)
		case s.Howard:
			stages = append(stages, stack.Howard(features, s.BlockWidths, outputs))
		default:
			stages = append(stages, stack.Residual(features, s.BlockWidths, outputs))
		}
	}
	return stack.New(inputs, outputs, stages...)
}

// foldedWaves is the [stack.InputMap] that takes the size of each wave from the given one on.
type foldedWaves struct {
	stack.Waves
	from int
}

func (w foldedWaves) Map(dst mlp.Tile, points []field.Point) {
	w.Waves.Map(dst, points)
	for k := w.from; k < len(w.Waves); k++ {
		for i := range points {
			if z := dst.At(k, i); z.U < 0 {
				dst.Set(k, i, dual.Jet{U: -z.U, T: -z.T, X: -z.X, XX: -z.XX})
			}
		}
	}
}

// Validate reports the first part of the shape that is out of range.
func (s Shape) Validate() error {
	switch {
	case s.Form != Strong && s.Form != Potential:
		return fmt.Errorf("unknown form %q; use %s or %s", s.Form, Strong, Potential)
	case s.Blocks < 0 || s.Blocks > mostBlocks:
		return fmt.Errorf("blocks is %d; give from 0 to %d", s.Blocks, mostBlocks)
	case s.Kinks < 0 || s.Kinks > mostKinks:
		return fmt.Errorf("kinks is %d; give from 0 to %d", s.Kinks, mostKinks)
	case s.Howard && s.Kinks > 0:
		return errors.New("there are no kinks in Howard's stages; set kinks to 0")
	case len(s.Features) < 1 || len(s.Features) > mostFeatures:
		return fmt.Errorf("it has %d features, not from 1 to %d", len(s.Features), mostFeatures)
	case len(s.Folds) > MostFolds:
		return fmt.Errorf("it has %d folds, past the limit of %d", len(s.Folds), MostFolds)
	case s.Outputs < 0 || s.Outputs > 2*MostComponents || len(s.Anchors) > mostAnchors,
		s.Outputs > 0 && len(s.Features) < 2, s.Outputs == 0 && len(s.Anchors) > 0:
		return errors.New("its outputs, anchors and features do not fit together")
	}
	weights, err := countWeights("base", s.BaseWidths)
	if err == nil && s.Blocks > 0 {
		var each int
		each, err = countWeights("block", s.BlockWidths)
		weights += s.Blocks * each
	}
	if err == nil && weights > mostWeights {
		return fmt.Errorf("the network has about %d weights, past the limit of %d; use fewer or narrower layers",
			weights, mostWeights)
	}
	return err
}

// countWeights returns the number of weights between the hidden layers.
func countWeights(name string, widths []int) (int, error) {
	if len(widths) < 1 || len(widths) > mostLayers {
		return 0, fmt.Errorf("the %s widths list %d layers; give from 1 to %d", name, len(widths), mostLayers)
	}
	weights, before := 0, 0
	for _, width := range widths {
		if width < 1 || width > mostWidth {
			return 0, fmt.Errorf("a %s layer has width %d; give from 1 to %d", name, width, mostWidth)
		}
		weights += before * width
		before = width
	}
	return weights, nil
}
