package system

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
)

// FluxRows returns nil, since Upwind serves instead.
func (ARZ) FluxRows([]float64, []dual.Number) RowFunc { return nil }

// SourceRows returns the relaxation.
func (ARZ) SourceRows(_ []float64, params []dual.Number) RowFunc {
	free, rate := params[0].Real, 1/params[2].Real
	return func(out, jacobian, u Rows, _ float64) {
		clear(out[0])
		for j, density := range u[0] {
			out[1][j] = rate * (free*density - u[1][j])
		}
		for i, row := range jacobian {
			slope := [...]float64{0, 0, rate * free, -rate}[i]
			for j := range row {
				row[j] = slope
			}
		}
	}
}

// PrimitiveRows sets w to (ρ, v).
func (ARZ) PrimitiveRows(w, u Rows, params []dual.Number) {
	n, free, slope := len(u[0]), params[0].Real, params[0].Real/params[1].Real
	carried, densities, speeds := u[1][:n], w[0][:n], w[1][:n]
	for j, density := range u[0] {
		densities[j], speeds[j] = density, free+quotient(carried[j]-free*density, density)-slope*density
	}
}

// ConservedRows sets u to (ρ, y).
func (ARZ) ConservedRows(u, w Rows, params []dual.Number) {
	slope := params[0].Real / params[1].Real
	for j, density := range w[0] {
		u[0][j], u[1][j] = density, density*(w[1][j]+slope*density)
	}
}

// Drift follows the equations of the components.
func (ARZ) Drift(moved, w, rises Rows, ratio float64, params []dual.Number) {
	n, slope := len(w[0]), params[0].Real/params[1].Real
	speeds, ofDensity, ofSpeed := w[1][:n], rises[0][:n], rises[1][:n]
	newDensities, newSpeeds := moved[0][:n], moved[1][:n]
	for j, density := range w[0] {
		v := speeds[j]
		newDensities[j] = density - ratio*(v*ofDensity[j]+density*ofSpeed[j])
		newSpeeds[j] = v - ratio*(v-slope*density)*ofSpeed[j]
	}
}

// Upwind is Godunov's flux: the lesser of what the vehicles on the left demand, and of
// what is supplied once they have taken the speed on the right (Lebacque, Mammar and Haj-Salem, 2007).
func (ARZ) Upwind(f, left, right Rows, params []dual.Number) (speed float64) {
	n, slope := len(f[0]), params[0].Real/params[1].Real
	perSlope := 1 / slope
	speeds, densitiesAhead, speedsAhead := left[1][:n], right[0][:n], right[1][:n]
	flows, carriedFlows := f[0], f[1][:n]
	for i, density := range left[0][:n] {
		v := speeds[i]
		carried, ahead := v+slope*density, speedsAhead[i]
		if densitiesAhead[i] < negligible {
			ahead = carried
		}
		// The flow at the speed s is s (carried - s)/slope, which is greatest at half of carried.
		critical := 0.5 * carried
		demanding, supplying := max(v, critical), max(min(ahead, critical), 0)
		flow := perSlope * min(demanding*(carried-demanding), supplying*(carried-supplying))
		if v >= critical && ahead >= critical {
			flow = density * v // without the cancellation, which would swamp a light flow
		}
		flows[i], carriedFlows[i] = flow, flow*carried
		if top := max(math.Abs(carried), ahead); top > speed {
			speed = top
		}
	}
	return speed
}
