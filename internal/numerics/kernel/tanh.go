package kernel

import "math"

// tanhConstants holds what every version of Tanh needs. The assembly reads its
// fields by offset.
type tanhConstants[T Float] struct {
	limit    T     // tanh rounds to 1 beyond it
	slope    T     // -2/ln 2
	rounder  T     // adding it leaves round(x) plus the exponent's bias in the low bits
	halfLn2  T     // (ln 2)/2
	one, two T     // for the assembly, which has no immediates
	sign     T     // -0, which is the sign bit
	poly     [11]T // (exp(-2q)-1)/q on |q| ≤ (ln 2)/4, highest power first; float32 has six terms
}

// The polynomial is the Taylor series, economised with Chebyshev polynomials.
var tanhTable = tanhConstants[float64]{
	limit: 20, slope: -2 / math.Ln2, rounder: 3<<51 + 1023, halfLn2: math.Ln2 / 2,
	one: 1, two: 2, sign: math.Copysign(0, -1),
	poly: [...]float64{
		-5.142537653336415e-05,
		0.0002828940166379416,
		-0.0014109307337019342,
		0.006349185105635423,
		-0.025396825459291665,
		0.08888888916807086,
		-0.2666666666662269,
		0.6666666666651693,
		-1.3333333333333344,
		2.000000000000002,
		-2.0,
	},
}

var tanhTable32 = tanhConstants[float32]{
	limit: 10, slope: -2 / math.Ln2, rounder: 3<<22 + 127, halfLn2: math.Ln2 / 2,
	one: 1, two: 2, sign: float32(math.Copysign(0, -1)),
	poly: [11]float32{0.08922311, -0.26781282, 0.6666616, -1.3333204, 2, -2},
}

// Tanh replaces each value by its hyperbolic tangent, to a relative 1e-15 in float64
// and 3e-7 in float32. NaN stays NaN. The length must be a multiple of [Lanes].
func Tanh[T Float](x []T) {
	if len(x)%Lanes != 0 {
		panic("kernel: length is not padded")
	}
	constants := address(&tanhTable.limit)
	if sizeOf[T]() == 4 {
		constants = address(&tanhTable32.limit)
	}
	if len(x) > 0 {
		tanh(x, constants)
	}
}

// tanhPortable uses tanh|x| = e/(2-e) with e = 1-exp(-2|x|), and splits the
// exponential into 2^k·exp(-2q) with q small, so that nothing cancels near 0.
// It computes in float64 for either type.
func tanhPortable[T Float](x []T) {
	c := &tanhTable
	for i, v := range x {
		size := math.Abs(float64(v))
		if size > c.limit {
			size = c.limit
		}
		rounded := size*c.slope + c.rounder
		q := size + (rounded-c.rounder)*c.halfLn2
		power := math.Float64frombits(math.Float64bits(rounded) << 52)
		// Odd and even powers form two chains that run side by side.
		qq := q * q
		even := ((((c.poly[0]*qq+c.poly[2])*qq+c.poly[4])*qq+c.poly[6])*qq+c.poly[8])*qq + c.poly[10]
		odd := (((c.poly[1]*qq+c.poly[3])*qq+c.poly[5])*qq+c.poly[7])*qq + c.poly[9]
		e := (1 - power) - power*(even*q+odd*qq)
		x[i] = T(math.Copysign(e/(2-e), float64(v)))
	}
}
