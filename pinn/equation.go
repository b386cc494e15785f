package pinn

import (
	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// equation is the scaled law, as the terms of the loss share it. The parameters
// that they own are the flux's shifts, and then the slope if there is one.
type equation struct {
	form        Form
	flux        *scaledFlux
	viscosities []float64 // of each stage, the equation's own included
	emphasis    []float64

	// On a ring the stack is periodic, but the potential is not: it is the stack's
	// output plus slope·x, where the slope is the mean state.
	sloped bool
	slope  float64

	knee, trackKnee, entropy float64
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
}

func (e *equation) addSlopeGradient(v *stack.View, derivative float64) {
	if e.sloped {
		v.OwnedGradient[len(v.OwnedGradient)-1] += derivative
	}
}

// residual returns the residual of an output, and its derivative in each channel.
func (e *equation) residual(out dual.Jet, viscosity float64) (r float64, partials dual.Jet) {
	g := e.flux.at(e.form.state(out, e.slope))
	partials = dual.Jet{T: 1, X: g.E1, XX: -viscosity}
	if e.form == Strong {
		partials.U = g.E12 * out.X
		return out.T + g.E1*out.X - viscosity*out.XX, partials
	}
	return out.T + g.Real - viscosity*out.XX, partials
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
