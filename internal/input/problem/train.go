package problem

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stackpinn/stackpinn/pinn"
)

// A change is the effect of one key of [train].
type change struct {
	place string
	text  string // the key and its value, for the fingerprint
	apply func(*pinn.Settings)
}

// A trainKey turns its value into a change.
type trainKey struct {
	name string
	read func(*section) change
}

func newTrainKey[T any](name string, convert func(any) (T, error), set func(*pinn.Settings, T)) trainKey {
	return trainKey{name, func(s *section) change {
		value := single(s, name, convert)
		return change{s.place(name), fmt.Sprint(name, "=", value), func(settings *pinn.Settings) { set(settings, value) }}
	}}
}

// trainKeys are applied in this order, so that a key overrides what an earlier one implies.
var trainKeys = []trainKey{
	newTrainKey("form", toChoice(pinn.Potential, pinn.Strong), func(s *pinn.Settings, form pinn.Form) { s.Form = form }),
	newTrainKey(
		"viscosities",
		toList(toNumber),
		func(s *pinn.Settings, v []float64) { s.Viscosities, s.Blocks = slices.Clone(v), len(v)-1 },
	),
	newTrainKey("blocks", toCount, func(s *pinn.Settings, n int) { s.Blocks = n }),
	newTrainKey(
		"widths",
		toWidths,
		func(s *pinn.Settings, w []int) { s.BaseWidths, s.BlockWidths = slices.Clone(w), slices.Clone(w) },
	),
	newTrainKey("block_widths", toWidths, func(s *pinn.Settings, w []int) { s.BlockWidths = slices.Clone(w) }),
	newTrainKey("kinks", toCount, func(s *pinn.Settings, n int) { s.Kinks = n }),
	newTrainKey("lambda", toNumber, func(s *pinn.Settings, lambda float64) { s.Lambda = lambda }),
	newTrainKey(
		"optimizer",
		toChoice(pinn.SOAP, pinn.Adam, pinn.LevenbergMarquardt, pinn.Auto),
		func(s *pinn.Settings, o pinn.Optimizer) {
			if s.Optimizer = o; o == pinn.LevenbergMarquardt || o == pinn.Auto {
				gaussNewton(s)
			}
		},
	),
	newTrainKey("iterations", toCount, func(s *pinn.Settings, n int) {
		if s.Optimizer != pinn.SOAP && s.Optimizer != pinn.Adam {
			gaussNewton(s).Iterations = n
		} else if n > 0 {
			g := gaussNewton(s)
			g.Iterations, g.Finish, g.FirstPoints = n, true, g.Points
		}
	}),
	newTrainKey("iteration_points", toCount, func(s *pinn.Settings, n int) {
		g := gaussNewton(s)
		g.FirstPoints, g.Points = max(n*g.FirstPoints/g.Points, 1), n
	}),
	newTrainKey(
		"rate",
		toNumber,
		func(s *pinn.Settings, rate float64) { descend(s).Rate, s.FinalRate = rate, rate*(s.FinalRate/s.Rate) },
	),
	newTrainKey("final_rate", toNumber, func(s *pinn.Settings, rate float64) { descend(s).FinalRate = rate }),
	newTrainKey("steps", toCount, func(s *pinn.Settings, n int) { s.Steps = n }),
	newTrainKey("stop_early", toFlag, func(s *pinn.Settings, stop bool) { s.StopEarly = stop }),
	newTrainKey("march", toFlag, func(s *pinn.Settings, march bool) { s.March = march }),
	newTrainKey("lbfgs", toCount, func(s *pinn.Settings, n int) { s.LBFGS = n }),
	newTrainKey("points", toCount, func(s *pinn.Settings, n int) { descend(s).PhysicsPoints = n }),
	newTrainKey("data_points", toCount, func(s *pinn.Settings, n int) { descend(s).DataPoints = n }),
	newTrainKey("hold_back", toNumber, func(s *pinn.Settings, share float64) { s.HoldBack = share }),
	newTrainKey("lean", toFlag, func(s *pinn.Settings, lean bool) { s.Lean = lean }),
	newTrainKey("seed", toSeed, func(s *pinn.Settings, seed uint64) { s.Seed = seed }),
}

// descend is for a key that only Adam and SOAP heed. If the optimizer was left open, it becomes SOAP.
func descend(s *pinn.Settings) *pinn.Settings {
	if s.Optimizer == pinn.Auto {
		s.Optimizer = pinn.SOAP
	}
	return s
}

// gaussNewton returns those settings, which are the defaults' if the preset has none.
func gaussNewton(s *pinn.Settings) *pinn.GaussNewton {
	s.GaussNewton = cmp.Or(s.GaussNewton, pinn.Sharp(pinn.Problem{}).GaussNewton)
	return &s.GaussNewton
}

// toWidths refuses a lone number, which could mean one layer or every layer.
func toWidths(value any) ([]int, error) {
	if _, ok := value.([]any); !ok {
		return nil, fmt.Errorf("%s is not a list; give the width of each hidden layer, as in [32, 32, 32]", describe(value))
	}
	return toList(toCount)(value)
}

func toSeed(value any) (uint64, error) {
	if seed, ok := value.(int64); ok && seed >= 0 {
		return uint64(seed), nil
	}
	seed, err := toCount(value)
	return uint64(seed), err
}

func (f *File) readTraining(doc *document) {
	s := doc.section("train")
	var names []string
	for _, key := range trainKeys {
		names = append(names, key.name)
		if s.has(key.name) {
			f.changes = append(f.changes, key.read(s))
		}
	}
	s.allow(names...)
	if s.has("viscosities") && len(s.numbers("viscosities")) == 0 {
		s.fail("viscosities", "the list is empty; give one viscosity for each stage, or remove the line")
	}
}

// HasTraining reports whether the [train] section has any key.
func (f *File) HasTraining() bool { return len(f.changes) > 0 }

// Apply returns the preset with the changes of the [train] section.
func (f *File) Apply(preset pinn.Settings) pinn.Settings {
	for _, c := range f.changes {
		c.apply(&preset)
	}
	return preset
}

// Settings is Apply, with an error that names the line if the result is out of range.
func (f *File) Settings(preset pinn.Settings) (pinn.Settings, error) {
	settings := f.Apply(preset)
	err := settings.Validate()
	if err == nil {
		return settings, nil
	}
	// Blame the first change that brings this very error about.
	for _, c := range f.changes {
		c.apply(&preset)
		if early := preset.Validate(); early != nil && early.Error() == err.Error() {
			return pinn.Settings{}, fmt.Errorf("%s: %w", c.place, err)
		}
	}
	return pinn.Settings{}, err
}
