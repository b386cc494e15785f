package training

import (
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/train"
)

// Method names an optimizer.
type Method string

// The optimizers.
const (
	Adam               Method = "adam"
	SOAP               Method = "soap"
	LevenbergMarquardt Method = "levenberg-marquardt"
)

// Settings describe a run. The caller has checked their ranges.
type Settings struct {
	Method Method
	// The learning rate falls from Rate to FinalRate over the steps: by a constant
	// factor under Adam, and along a parabola, after a warm-up, under SOAP.
	Steps           int
	Rate, FinalRate float64
	Beta1, Beta2    float64 // of SOAP
	// StopEarly tries a short run first, or ends Gauss–Newton iterations at their goal.
	StopEarly bool
	// The points of each step of Adam or SOAP. Without collocation points there are none
	// in Gauss–Newton iterations either.
	CollocationPoints, DataPoints int
	// Adaptive draws more collocation points where the solution is steep.
	Adaptive    bool
	GaussNewton GaussNewton
	// Damping is the first of Levenberg–Marquardt, and JudgeEvery the iterations between looks at
	// its goal. Zero picks either.
	Damping    float64
	JudgeEvery int

	LBFGS   int // the most iterations of a last polish
	Penalty stack.Penalty
	Mixed   bool
	Seed    uint64
	Threads int
}

// GaussNewton holds the settings of Levenberg–Marquardt. pinn.GaussNewton describes them.
type GaussNewton struct {
	Iterations                           int
	Finish                               bool
	FirstPoints, Points, ConditionPoints int
	RedrawEvery                          int
	Focus                                float64
	Goal                                 float64
}

// shortRun returns the length of the short first run, or zero if there is none.
func (s Settings) shortRun() int {
	const fewestSteps, share = 1000, 8
	if !s.StopEarly || s.Steps < fewestSteps || s.Method == LevenbergMarquardt {
		return 0
	}
	return s.Steps / share
}

// phase returns a step's place in its run: the short one, or the rest. The learning
// rate falls over each.
func (s Settings) phase(step int) (done, steps int) {
	short := s.shortRun()
	if step < short {
		return step, short
	}
	return step - short, s.Steps - short
}

func (s Settings) progress(step int) float64 {
	done, steps := s.phase(step)
	return min(float64(done)/float64(steps), 1)
}

// rate is a [train.Schedule].
func (s Settings) rate(step int) float64 {
	done, steps := s.phase(step)
	if s.Method == Adam {
		return train.Exponential(s.Rate, s.FinalRate, steps)(done)
	}
	parabola := train.Schedule(func(done int) float64 {
		left := 1 - float64(done)/float64(steps)
		return s.FinalRate + (s.Rate-s.FinalRate)*left*left
	})
	return parabola.WarmUp(min(100, steps/10))(done)
}
