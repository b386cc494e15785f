package pinn

import (
	"math"

	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/stack"
)

// Paper returns the method as the paper's text gives it, for any problem: three
// blocks in strong form, the penalty Σα², and 15,000 steps of Adam.
func Paper(Problem) Settings {
	return Settings{
		Form:   Strong,
		Blocks: 3, BaseWidths: []int{30, 30, 30}, BlockWidths: []int{40, 40, 40},
		Start:  stack.Start{Alpha: 0.1},
		Lambda: 0.1, Penalty: stack.Penalty{Weight: 1, Power: 2},
		Optimizer: Adam, Rate: 1e-3, FinalRate: 1e-3, Steps: 15_000,
		PhysicsPoints: 512, DataPoints: 256,
		Seed: 1,
	}
}

// Sharp returns the default settings for p: the potential form, trained by
// SOAP. If p has enough viscosity for a network to resolve its fronts, the
// strong form takes its place.
func Sharp(p Problem) Settings {
	s := Settings{
		Form:   Potential,
		Blocks: 2, BaseWidths: []int{32, 32, 32}, BlockWidths: []int{32, 32, 32},
		Start:     stack.Start{Alpha: 0.1, Widen: 4},
		Lambda:    0.1,
		Optimizer: SOAP, Rate: 1e-2, FinalRate: 1e-4, Steps: 20_000, StopEarly: true,
		PhysicsPoints: 512, DataPoints: 256, Adaptive: true,
		HoldBack: 0.05, Clip: true,
		Seed: 1,
	}
	if resolvable(p) {
		s.Form = Strong
	}
	return s
}

// resolvable reports whether viscosity keeps the fronts of p wider than about a
// thousandth of the domain.
func resolvable(p Problem) bool {
	if p.Viscosity == 0 || p.Validate() != nil {
		return false
	}
	states, err := p.states()
	if err != nil {
		return false
	}
	return p.Viscosity >= 2.5e-4*waveSpeeds(law.Bind(p.Flux), states).Length()*p.Domain.X.Length()
}

// viscosity returns the scaled viscosity that a stage adds by default, given
// the range of the scaled wave speeds.
func (f Form) viscosity(stage, blocks int, speeds law.Interval) float64 {
	depth := 1.0
	if blocks > 0 {
		depth = float64(stage) / float64(blocks)
	}
	if f == Strong {
		// The paper's 0.1 is a 75th of its top speed times its road's length.
		return knob("sg", 1) * 2 * max(-speeds.Min, speeds.Max) / 75 * (1 - depth*depth)
	}
	first, last := knob("g0", 1e-3), knob("g1", 1e-4)
	return speeds.Length() * first * math.Pow(last/first, depth)
}
