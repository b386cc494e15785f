package system

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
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

// Upwind is the HLLC solver (Toro, Spruce and Speares, 1994), which keeps a contact
// sharp, with Davis's bounds on the speeds.
func (Euler) Upwind(f, w, rises Rows, params []dual.Number) (speed float64) {
	n, gamma := len(w[0]), params[0].Real
	heat := 1 / (gamma - 1)
	densities, velocities, pressures := w[0][:n], w[1][:n], w[2][:n]
	ofDensity, ofVelocity, ofPressure := rises[0][:n], rises[1][:n], rises[2][:n]
	mass, momentum, energy := f[0][:n-1], f[1][:n-1], f[2][:n-1]
	for j := 1; j < n; j++ {
		i := j - 1
		density, rightDensity := densities[i]+0.5*ofDensity[i], densities[j]-0.5*ofDensity[j]
		v, rightV := velocities[i]+0.5*ofVelocity[i], velocities[j]-0.5*ofVelocity[j]
		p, rightP := pressures[i]+0.5*ofPressure[i], pressures[j]-0.5*ofPressure[j]
		sound, rightSound := math.Sqrt(quotient(gamma*p, density)), math.Sqrt(quotient(gamma*rightP, rightDensity))
		wave, hi := min(v-sound, rightV-rightSound), max(v+sound, rightV+rightSound)
		if -wave > speed {
			speed = -wave
		}
		if hi > speed {
			speed = hi
		}
		// Through each outer wave passes a flow of mass. The flux is that of the contact's upwind side.
		through, rightThrough := density*(wave-v), rightDensity*(hi-rightV)
		contact := quotient(p-rightP-through*v+rightThrough*rightV, rightThrough-through)
		if contact < 0 {
			density, v, p, wave, through = rightDensity, rightV, rightP, hi, rightThrough
		}
		flow, total := density*v, heat*p+0.5*density*v*v
		if wave*contact > 0 || wave == contact {
			mass[i], momentum[i], energy[i] = flow, flow*v+p, v*(total+p)
			continue
		}
		starP, share := p+through*(contact-v), contact/(wave-contact)
		mass[i] = share * through
		momentum[i] = share*through*contact + starP
		energy[i] = share * (total*(wave-v) - p*v + starP*wave)
	}
	return speed
}
