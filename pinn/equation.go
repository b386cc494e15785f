package pinn

import (
	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// equation is the scaled law, as the terms of the loss share it. The parameters
// that they own are the flux's shifts, and then the slope if there is one.
type equation struct {
	form        Form
	flux        *scaledFlux
	states      law.Interval // of the data
	viscosities []float64    // of each stage, the equation's own included

	// On a ring the stack is periodic, but the potential is not: it is the stack's
	// output plus slope·x, where the slope is the mean state.
	sloped bool
	slope  float64

	// Errors in a flow grow with the wave speeds, so a fit would gain by slowing
	// the waves. The costs of such errors are therefore multiplied by fairness:
	// the mean square speed at the last call of rebase, over its present value.
	fairness, baseSquareSpeed float64
	logSpeedGradient          []float64
}

func newEquation(s Settings, flux *scaledFlux, states law.Interval, periodic bool) *equation {
	return &equation{
		form: s.Form, flux: flux, states: states, viscosities: make([]float64, s.Blocks+1),
		sloped: periodic && s.Form == Potential, fairness: 1, logSpeedGradient: make([]float64, len(flux.fitted)),
	}
}

// owned returns the number of parameters that the terms own.
func (e *equation) owned() int {
	if e.sloped {
		return len(e.flux.fitted) + 1
	}
	return len(e.flux.fitted)
}

func (e *equation) set(owned []float64) {
	e.flux.set(owned)
	if e.sloped {
		e.slope = owned[len(owned)-1]
	}
	if len(e.flux.fitted) > 0 {
		e.fairness = e.baseSquareSpeed / e.flux.meanSquareSpeed(e.logSpeedGradient, e.states)
	}
}

// rebase makes fairness 1 at the present parameters.
func (e *equation) rebase() {
	e.fairness, e.baseSquareSpeed = 1, e.flux.meanSquareSpeed(e.logSpeedGradient, e.states)
}

// addFairnessGradient takes a loss that has fairness as a factor.
func (e *equation) addFairnessGradient(v *stack.View, loss float64) {
	for k, derivative := range e.logSpeedGradient {
		v.OwnedGradient[k] -= loss * derivative
	}
}

func (e *equation) addSlopeGradient(v *stack.View, derivative float64) {
	if e.sloped {
		v.OwnedGradient[len(v.OwnedGradient)-1] += derivative
	}
}

// residual returns the residual of an output without viscosity, and the flux at its state.
func (e *equation) residual(out dual.Jet) (r float64, g dual.Number) {
	g = e.flux.at(e.form.state(out, e.slope))
	if e.form == Strong {
		return out.T + g.E1*out.X, g
	}
	return out.T + g.Real, g
}

// state returns the scaled state that an output stands for.
func (f Form) state(out dual.Jet, slope float64) float64 {
	if f == Strong {
		return out.U
	}
	return out.X + slope
}

// stateChannels returns what state reads.
func (f Form) stateChannels() mlp.Channels {
	if f == Strong {
		return mlp.Value
	}
	return mlp.Slope
}
