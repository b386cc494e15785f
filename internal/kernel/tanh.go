package kernel

import "math"

// tanhConstants holds what every version of Tanh needs. The assembly reads its
// fields by offset.
type tanhConstants struct {
	limit    float64     // tanh rounds to 1 beyond it
	slope    float64     // -2/ln 2
	rounder  float64     // adding it leaves round(x)+1023 in the low bits
	halfLn2  float64     // (ln 2)/2
	one, two float64     // for the assembly, which has no immediates
	sign     uint64      // the sign bit
	poly     [11]float64 // (exp(-2q)-1)/q on |q| ≤ (ln 2)/4, highest power first
}

// The polynomial is the Taylor series, economised with Chebyshev polynomials.
var tanhTable = tanhConstants{
	limit: 20, slope: -2 / math.Ln2, rounder: 3<<51 + 1023, halfLn2: math.Ln2 / 2,
	one: 1, two: 2, sign: 1 << 63,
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

// Tanh replaces each value by its hyperbolic tangent, to within 1e-15 of
// [math.Tanh]. NaN stays NaN. The length must be a multiple of [Lanes].
func Tanh(x []float64) {
	if len(x)%Lanes != 0 {
		panic("kernel: length is not padded")
	}
	if len(x) > 0 {
		tanh(x)
	}
}

// tanhPortable uses tanh|x| = e/(2-e) with e = 1-exp(-2|x|), and splits the
// exponential into 2^k·exp(-2q) with q small, so that nothing cancels near 0.
func tanhPortable(x []float64) {
	c := &tanhTable
	for i, v := range x {
		size := math.Abs(v)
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
		x[i] = math.Copysign(e/(2-e), v)
	}
}
