package system

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
)

// FluxRows returns nil, since the flux of a [Bedded] law is known.
func (ShallowWater) FluxRows([]float64, []dual.Number) RowFunc { return nil }

// SourceRows returns the force of friction.
func (ShallowWater) SourceRows(_ []float64, params []dual.Number) RowFunc {
	roughness := params[0].Real * params[1].Real * params[1].Real
	return func(out, jacobian, u Rows, _ float64) {
		clear(out[0])
		if jacobian != nil {
			clear(jacobian[0])
			clear(jacobian[1])
		}
		for j, h := range u[0] {
			root := inverseCubeRoot(h)
			inverse := root * root * root
			velocity := u[1][j] * inverse
			drag := roughness * root * math.Abs(velocity)
			out[1][j] = -drag * velocity
			if jacobian != nil {
				jacobian[2][j], jacobian[3][j] = 7.0/3*drag*velocity*inverse, -2*drag*inverse
			}
		}
	}
}

// inverseCubeRoot returns h^(-1/3), or zero for an h that is as good as zero or less. It
// takes a third of the exponent, which is right within 4 %, and then Newton's steps, which
// need no division. [math.Cbrt] would cost as much as the rest of a time step.
func inverseCubeRoot(h float64) float64 {
	const offset = 0x553ef0ff00000000 // about 4/3 of the bits of 1
	if h < negligible {
		return 0
	}
	root, third := math.Float64frombits(offset-math.Float64bits(h)/3), h*(1.0/3)
	for range 4 {
		root *= 4.0/3 - third*root*(root*root)
	}
	return root
}
