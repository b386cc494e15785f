package pinn

import (
	"math"

	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/train"
)

// shortRun returns the length of the short first run, or zero if there is none.
func (s Settings) shortRun() int {
	if !s.StopEarly || s.Steps < 1000 {
		return 0
	}
	return s.Steps / 8
}

// place returns a step's place in its run: the short one, or the rest. The
// learning rate and the viscosities fall over each.
func (s Settings) place(step int) (done, steps int) {
	short := s.shortRun()
	if step < short {
		return step, short
	}
	return step - short, s.Steps - short
}

// rate is a [train.Schedule].
func (s Settings) rate(step int) float64 {
	done, steps := s.place(step)
	if s.Optimizer == Adam {
		return train.Exponential(s.Rate, s.FinalRate, steps)(done)
	}
	parabola := train.Schedule(func(done int) float64 {
		left := 1 - float64(done)/float64(steps)
		return s.FinalRate + (s.Rate-s.FinalRate)*left*left
	})
	return parabola.WarmUp(min(100, steps/10))(done)
}

const firstThickening = 50

// thickening returns the factor on the potential form's viscosities at a step.
// Early on, much viscosity picks the physical fronts. Later, little keeps it
// from moving them.
func (s Settings) thickening(step int) float64 {
	const share = 0.8
	done, steps := s.place(step)
	return math.Pow(firstThickening, max(0, 1-float64(done)/(share*float64(steps))))
}

// viscosity returns the scaled viscosity that a stage adds by default at a step,
// given the range of the scaled wave speeds.
func (s Settings) viscosity(stage, step int, speeds law.Interval) float64 {
	depth := 1.0
	if s.Blocks > 0 {
		depth = float64(stage) / float64(s.Blocks)
	}
	if s.Form == Strong {
		// The paper's 0.1 is a 75th of its top speed times its road's length.
		return side.Length() * topSpeed(speeds) / 75 * (1 - depth*depth)
	}
	const first, last = 2e-4, 2e-5
	return speeds.Length() * first * math.Pow(last/first, depth) * s.thickening(step)
}
