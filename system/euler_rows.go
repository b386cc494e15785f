package system

import (
	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
)

// PrimitiveRows sets w to (ρ, v, p).
func (Euler) PrimitiveRows(w, u Rows, params []dual.Number) {
	n, excess := len(u[0]), params[0].Real-1
	momenta, energies := u[1][:n], u[2][:n]
	densities, velocities, pressures := w[0][:n], w[1][:n], w[2][:n]
	for j, density := range u[0] {
		v := quotient(momenta[j], density)
		densities[j], velocities[j], pressures[j] = density, v, excess*(energies[j]-0.5*momenta[j]*v)
	}
}

// ConservedRows sets u to (ρ, ρv, E).
func (Euler) ConservedRows(u, w Rows, params []dual.Number) {
	heat := 1 / (params[0].Real - 1)
	for j, density := range w[0] {
		v := w[1][j]
		u[0][j], u[1][j], u[2][j] = density, density*v, heat*w[2][j]+0.5*density*v*v
	}
}

// Drift follows the equations of the components.
func (Euler) Drift(moved, w, rises Rows, ratio float64, params []dual.Number) {
	n, gamma := len(w[0]), params[0].Real
	velocities, pressures := w[1][:n], w[2][:n]
	ofDensity, ofVelocity, ofPressure := rises[0][:n], rises[1][:n], rises[2][:n]
	newDensities, newVelocities, newPressures := moved[0][:n], moved[1][:n], moved[2][:n]
	for j, density := range w[0] {
		v, p := velocities[j], pressures[j]
		newDensities[j] = density - ratio*(v*ofDensity[j]+density*ofVelocity[j])
		newVelocities[j] = v - ratio*(v*ofVelocity[j]+quotient(ofPressure[j], density))
		newPressures[j] = p - ratio*(v*ofPressure[j]+gamma*p*ofVelocity[j])
	}
}

// Upwind is the HLLC solver, which keeps a contact sharp.
func (Euler) Upwind(f, left, right Rows, params []dual.Number) (speed float64) {
	return kernel.GasFluxes(f, left, right, params[0].Real)
}
