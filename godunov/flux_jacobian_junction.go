package godunov

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/spectrum"
)

// findJunctions lists the faces nearest to the places at which the flux jumps, and moves the
// initial state's jumps there with them.
func (f *jacobianFlux) findJunctions() {
	x, lines := f.domain.X, f.survey.fluxInX
	for _, at := range lines.jumps() {
		if face := f.nearestFace(at); 0 < face && face < f.n {
			f.junctions = append(f.junctions, face)
			f.moveToFace(at)
		}
	}
	f.junctions = slices.Compact(f.junctions)
	if f.domain.Periodic && lines.differ(x.Min, x.Max) {
		f.junctions = append(f.junctions, 0, f.n)
	}
}

// join sets the flux on a face at which one flux gives way to another. The jump in the flux
// parts into waves that leave to the left under the one, and to the right under the other, so a
// steady state has none (Bale, LeVeque, Mitran and Rossmanith, 2002). If those waves cannot make up
// every jump, as where the flow chokes, the face keeps the flux that it has.
func (f *jacobianFlux) join(face int) {
	leftward, all, jacobian, speeds := f.matrices[0], f.matrices[1], f.matrices[2], f.vectors[0]
	clear(all)
	for side, away := range [...]float64{math.Inf(-1), math.Inf(1)} {
		column(jacobian, f.jacobians, face+side)
		column(speeds, f.speeds, face+side)
		still := math.Copysign(spectrum.Rounding*largest(speeds), away)
		f.spectrum.AddProjector(all, jacobian, speeds, min(still, away), max(still, away), 1)
		f.spectrum.AddProjector(all, jacobian, speeds, -math.Abs(still), math.Abs(still), 0.5)
		if side == 0 {
			copy(leftward, all)
		}
	}
	waves, sent := f.vectors[1], f.vectors[2]
	for k := range waves {
		waves[k] = f.lower.f[k][face+1] - f.upper.f[k][face]
	}
	// The sum of the projectors is the identity if the fluxes are alike, in any units.
	const singular = 1e-2
	if !(spectrum.Solve(all, waves) > singular) || f.count(face, -1)+f.count(face+1, 1) > f.m {
		return
	}
	f.spectrum.Multiply(sent, leftward, waves)
	for k, change := range sent {
		f.faces[k][face] = f.upper.f[k][face] + change
	}
}

// count returns how many waves of an entry of the padded rows move in a direction.
func (f *jacobianFlux) count(j int, direction float64) (count int) {
	speeds := column(f.vectors[0], f.speeds, j)
	for _, speed := range speeds {
		if direction*speed > spectrum.Rounding*largest(speeds) {
			count++
		}
	}
	return count
}
