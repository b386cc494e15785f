package godunov

import (
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
)

// tabulate replaces a flux f(u) by cubic pieces over some states, which cost a few nanoseconds whatever f
// does. Beyond the states it goes on straight. It leaves a flux that is not finite as it is.
func (f *exactFlux) tabulate(states law.Interval) {
	const pieces = 1024
	c, width := f.curves.curve(0, 0), states.Length()/pieces
	cubics, before := new([pieces][4]float64), c.at(states.Min)
	for i := range cubics {
		after := c.at(min(states.Min+float64(i+1)*width, states.Max))
		rise, first, last := after.f-before.f, before.speed*width, after.speed*width
		cubics[i], before = [...]float64{before.f, first, 3*rise - 2*first - last, first + last - 2*rise}, after
		if !numeric.Finite(cubics[i][:]...) || width == 0 {
			return
		}
	}
	least, density := states.Min, 1/width
	f.onFaces = func(out, jacobian, u rows, _ float64) {
		values := out[0][:len(u[0])]
		speeds := values // which then overwrite them
		if jacobian != nil {
			speeds = jacobian[0][:len(values)]
		}
		for j, state := range u[0] {
			place := (state - least) * density
			i := int(place)
			z, beyond := place-float64(i), 0.0
			if place < 0 {
				i, z, beyond = 0, 0, place
			} else if uint(i) >= pieces {
				i, z, beyond = pieces-1, 1, place-pieces
			}
			c := &cubics[i]
			slope := c[1] + z*(2*c[2]+3*z*c[3])
			speeds[j] = slope * density
			values[j] = c[0] + z*(c[1]+z*(c[2]+z*c[3])) + beyond*slope
		}
	}
	f.atCentres = f.onFaces
}
