package system

import (
	"math"

	"github.com/stackpinn/stackpinn/dual"
)

// FluxRows returns nil, since the flux of a [Bedded] law is known.
func (ShallowWater) FluxRows([]float64, []dual.Number) RowFunc { return nil }

// SourceRows returns the friction and the inflow.
func (s ShallowWater) SourceRows(x []float64, params []dual.Number) RowFunc {
	var source RowFunc
	switch gravity := params[0].Real; {
	case s.Roughness != nil:
		source = withRoughness(frictionRows(gravity), RowsOf(s.Roughness, 2, x, params), len(x))
	case s.Manning != 0:
		source = frictionRows(gravity * params[1].Real * params[1].Real)
	default:
		source = frictionRows(0)
	}
	if s.Inflow != nil {
		source = s.withInflow(source, RowsOf(s.Inflow, 2, x, params), x)
	}
	return source
}

// expressionRows returns room for an expression's values, and for its slopes in h and q.
func expressionRows(places int) (values, slopes Rows) {
	return Rows{make([]float64, places)}, Rows{make([]float64, places), make([]float64, places)}
}

// withRoughness multiplies the friction of n = 1 by n².
func withRoughness(friction, roughness RowFunc, places int) RowFunc {
	values, slopes := expressionRows(places)
	return func(out, jacobian, u Rows, t float64) {
		friction(out, jacobian, u, t)
		roughness(values, slopes, u, t)
		for j, n := range values[0] {
			force := out[1][j]
			out[1][j] = n * n * force
			if jacobian != nil {
				jacobian[2][j] = n * (n*jacobian[2][j] + 2*slopes[0][j]*force)
				jacobian[3][j] = n * (n*jacobian[3][j] + 2*slopes[1][j]*force)
			}
		}
	}
}

// withInflow adds it to the friction. The slopes leave out how the state changes an outflow's momentum through i.
func (s ShallowWater) withInflow(friction, inflow RowFunc, x []float64) RowFunc {
	values, slopes := expressionRows(len(x))
	perWidth := make([]float64, len(x))
	for j, at := range x {
		perWidth[j] = 1 / s.widthAt(at)
	}
	return func(out, jacobian, u Rows, t float64) {
		friction(out, jacobian, u, t)
		inflow(values, slopes, u, t)
		for j, scale := range perWidth {
			out[0][j] = scale * values[0][j]
			drain := quotient(min(out[0][j], 0), u[0][j])
			out[1][j] += drain * u[1][j]
			if jacobian != nil {
				jacobian[0][j], jacobian[1][j] = scale*slopes[0][j], scale*slopes[1][j]
				jacobian[2][j] -= drain * quotient(u[1][j], u[0][j])
				jacobian[3][j] += drain
			}
		}
	}
}

// frictionRows takes g n².
func frictionRows(roughness float64) RowFunc {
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
