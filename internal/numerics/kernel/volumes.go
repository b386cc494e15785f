package kernel

import "math"

// The kernels of the finite volumes take rows of any length, all as long as the first. Their vector
// versions give the bits of the portable ones, unless a value is not a number or the compiler fuses those.

// tiny stands in for a divisor that is zero.
const tiny = 1e-100

// lanes holds a parameter of a vector version, and then the greatest speed in each lane.
type lanes [4]float64

func broadcast(v float64) lanes { return lanes{v, v, v, v} }

func (l lanes) greatest() float64 { return max(l[0], l[1], l[2], l[3]) }

// vectorized returns how many of n values the vector version takes.
func vectorized(n int) int {
	if !hasVolumes() {
		return 0
	}
	return n &^ (len(lanes{}) - 1)
}

// Multiply sets dst to the products of a and b.
func Multiply(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	done := vectorized(len(dst))
	if done > 0 {
		var unused lanes
		multiplyAVX2(&dst[0], &a[0], &b[0], done, &unused[0])
	}
	for j := done; j < len(dst); j++ {
		dst[j] = a[j] * b[j]
	}
}

// LimitedRise returns the rise across a cell, given those from the cell before and to the cell
// after, by the monotonized central limiter.
func LimitedRise(before, after float64) float64 {
	central := 0.5 * (before + after)
	switch {
	case before > 0 && after > 0:
		return min(2*min(before, after), central)
	case before < 0 && after < 0:
		return -min(2*min(-before, -after), -central)
	}
	return 0
}

// Limit sets rises to the [LimitedRise] of each of the means but the first and the last.
func Limit(rises, means []float64) {
	means = means[:len(rises)+2]
	done := vectorized(len(rises))
	if done > 0 {
		var unused lanes
		limitAVX2(&rises[0], &means[0], done, &unused[0])
	}
	for j := done; j < len(rises); j++ {
		rises[j] = LimitedRise(means[j+1]-means[j], means[j+2]-means[j+1])
	}
}

// WaterFluxes sets f to the fluxes of shallow water between depths and velocities on the left and on the
// right, and returns the top speed. They are those of Harten, Lax and van Leer, with Davis's (1988) bounds.
func WaterFluxes(f, left, right [][]float64, gravity float64) (speed float64) {
	n := len(f[0])
	mass, momentum := f[0], f[1][:n]
	depths, velocities, rightDepths, rightVelocities := left[0][:n], left[1][:n], right[0][:n], right[1][:n]
	done := vectorized(n)
	if done > 0 {
		l := broadcast(gravity)
		waterAVX2(&mass[0], &momentum[0], &depths[0], &velocities[0], &rightDepths[0], &rightVelocities[0], done, &l[0])
		speed = l.greatest()
	}
	for j := done; j < n; j++ {
		h, v, rightH, rightV := depths[j], velocities[j], rightDepths[j], rightVelocities[j]
		celerity, rightCelerity := math.Sqrt(h*gravity), math.Sqrt(rightH*gravity)
		q, rightQ := h*v, rightH*rightV
		thrust, rightThrust := q*v+h*gravity*h*0.5, rightQ*rightV+rightH*gravity*rightH*0.5
		against, along := -min(v-celerity, rightV-rightCelerity, 0), max(v+celerity, rightV+rightCelerity, 0)
		share := against / max(against+along, tiny)
		mass[j] = q + share*(rightQ-q-along*(rightH-h))
		momentum[j] = thrust + share*(rightThrust-thrust-along*(rightQ-q))
		speed = max(speed, against, along)
	}
	return speed
}

// GasFluxes is [WaterFluxes] for the densities, velocities and pressures of an ideal gas. It is the
// HLLC solver (Toro, Spruce and Speares, 1994), which keeps a contact sharp.
func GasFluxes(f, left, right [][]float64, gamma float64) (speed float64) {
	n, heat := len(f[0]), 1/(gamma-1)
	mass, momentum, energy := f[0], f[1][:n], f[2][:n]
	densities, velocities, pressures := left[0][:n], left[1][:n], left[2][:n]
	rightDensities, rightVelocities, rightPressures := right[0][:n], right[1][:n], right[2][:n]
	done := vectorized(n)
	if done > 0 {
		l := [...]lanes{broadcast(gamma), broadcast(heat)}
		gasAVX2(&mass[0], &momentum[0], &energy[0], &densities[0], &velocities[0], &pressures[0],
			&rightDensities[0], &rightVelocities[0], &rightPressures[0], done, &l[0][0])
		speed = l[0].greatest()
	}
	for j := done; j < n; j++ {
		density, v, p := densities[j], velocities[j], pressures[j]
		rightDensity, rightV, rightP := rightDensities[j], rightVelocities[j], rightPressures[j]
		sound, rightSound := math.Sqrt(p*gamma/max(density, tiny)), math.Sqrt(rightP*gamma/max(rightDensity, tiny))
		wave, hi := min(v-sound, rightV-rightSound), max(v+sound, rightV+rightSound)
		speed = max(speed, -wave, hi)
		// Through each outer wave passes a flow of mass. The flux is that of the contact's upwind side.
		through, rightThrough := (wave-v)*density, (hi-rightV)*rightDensity
		contact := (p - rightP - through*v + rightThrough*rightV) / max(rightThrough-through, tiny)
		behind := wave < 0
		if contact < 0 {
			density, v, p, wave, through, behind = rightDensity, rightV, rightP, hi, rightThrough, hi > 0
		}
		flow := density * v
		total := p*heat + flow*v*0.5
		if !behind {
			mass[j], momentum[j], energy[j] = flow, flow*v+p, v*(total+p)
			continue
		}
		starP, share := p+through*(contact-v), contact/(wave-contact)
		mass[j] = share * through
		momentum[j] = mass[j]*contact + starP
		energy[j] = share * (total*(wave-v) - p*v + starP*wave)
	}
	return speed
}

// CubicRoots returns mean plus each root of λ³ - 3pλ - 2q, in rising order. Unless the roots are real and
// distinct, the middle one may be NaN.
func CubicRoots(mean, p, q float64) (lo, mid, hi float64) {
	// By Viète, the outermost root is 2y times the radius, where 4y³ - 3y = x. From a
	// parabola within 4e-4 of y, two of Newton's steps cost less than the cosine would.
	radius := math.Sqrt(p)
	x := math.Abs(q) / (radius * p)
	y := x*(0.1607-x*0.0267) + 0.8660254037844386
	for range 2 {
		y = (y*y*y*8 + x) / (y*y*12 - 3)
	}
	half, apart := y*radius, math.Sqrt((1-y*y)*3)*radius
	if q < 0 {
		return mean - 2*half, mean + half - apart, mean + half + apart
	}
	return mean - half - apart, mean - half + apart, mean + 2*half
}

// CubicsRoots is [CubicRoots] for rows.
func CubicsRoots(lo, mid, hi, mean, p, q []float64) {
	n := len(lo)
	mid, hi, mean, p, q = mid[:n], hi[:n], mean[:n], p[:n], q[:n]
	done := vectorized(n)
	if done > 0 {
		var unused lanes
		cubicAVX2(&lo[0], &mid[0], &hi[0], &mean[0], &p[0], &q[0], done, &unused[0])
	}
	for j := done; j < n; j++ {
		lo[j], mid[j], hi[j] = CubicRoots(mean[j], p[j], q[j])
	}
}
