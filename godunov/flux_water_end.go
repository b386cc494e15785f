package godunov

import "math"

// complete finds the state at an end with a given depth or a given discharge. It keeps the Riemann
// invariant v - 2c of the wave that leaves, where v points inward.
//
// One value cannot set a supercritical inflow. It then enters at the critical depth, or with the
// Froude number of the initial state if that is more. Nor can an outflow be faster than critical, unless it arrives so.
func (f *waterFlux) complete(e *end) {
	g, h := f.gravity, max(e.inside[0], 0)
	v, celerity := e.Inward*f.velocityOf(h, e.inside[1]), math.Sqrt(g*h)
	invariant, froude := v-2*celerity, f.froude[min(e.face, 1)]
	// The greatest outflow is the critical one, or that which arrives.
	freeH := math.Pow(min(invariant, 0)/3, 2) / g
	freeQ := freeH * min(invariant, 0) / 3
	rushing := v < -celerity
	if rushing {
		freeH, freeQ = h, h*v
	}
	depth, inflow := e.values[0], e.Inward*e.values[1]
	switch {
	case e.given[0] == nil && inflow <= freeQ:
		depth, inflow, e.excess = freeH, freeQ, freeQ-inflow
	case e.given[0] == nil:
		depth = depthFor(g, inflow, invariant)
		if inflow > 0 {
			depth = max(depth, f.criticalDepth(inflow/froude))
		}
	case depth <= freeH:
		depth, inflow = freeH, freeQ
	case rushing:
		// A jump enters only if the given depth pushes harder than the flow.
		inflow = freeQ
		if inflow*inflow/depth+g*depth*depth/2 <= inflow*v+g*h*h/2 {
			depth = h
		} else {
			inflow = depth * (v + (depth-h)*math.Sqrt(g*(depth+h)/(2*depth*h)))
			inflow = min(inflow, froude*depth*math.Sqrt(g*depth))
		}
	default:
		given := math.Sqrt(g * depth)
		inflow = depth * min(invariant+2*given, froude*given)
	}
	e.outside[0], e.outside[1] = depth, e.Inward*inflow
}

// depthFor returns the greatest depth at which an inflow has the given invariant. Its celerity solves
// 2c³ + invariant·c² = g·inflow, to which Newton's steps descend from above.
func depthFor(g, inflow, invariant float64) float64 {
	c := max(-invariant/2, 0) + math.Cbrt(g*max(inflow, 0)/2)
	for i := 0; i < 50 && c > 0; i++ {
		change := ((2*c+invariant)*c*c - g*inflow) / ((6*c + 2*invariant) * c)
		if !(change > 1e-15*c) {
			break
		}
		c -= change
	}
	return c * c / g
}
