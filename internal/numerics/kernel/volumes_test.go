package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestVolumesAgreeWithTheirTwins(t *testing.T) {
	const n = 203
	random := rand.New(rand.NewPCG(1, 1))
	// draw returns rows of which the second has either sign, and in which some values are zero.
	draw := func() (rows [][]float64) {
		for k := range 3 {
			row := make([]float64, n+2)
			for j := range row {
				row[j] = float64(min(random.IntN(6), 1)) * math.Exp(random.NormFloat64())
				if k == 1 {
					row[j] *= 3 * random.NormFloat64()
				}
			}
			rows = append(rows, row)
		}
		return rows
	}
	left, right := draw(), draw()
	for j := range left[0] {
		left[2][j], right[2][j] = left[2][j]*left[0][j], right[2][j]*right[0][j] // A vacuum has no pressure.
	}
	for name, run := range map[string]func(out [][]float64) float64{
		"water":    func(out [][]float64) float64 { return WaterFluxes(out, left, right, 9.81) },
		"gas":      func(out [][]float64) float64 { return GasFluxes(out, left, right, 1.4) },
		"limit":    func(out [][]float64) float64 { Limit(out[0], left[1]); return 0 },
		"multiply": func(out [][]float64) float64 { Multiply(out[0], left[1], right[1]); return 0 },
		"cubic": func(out [][]float64) float64 {
			CubicsRoots(out[0], out[1], out[2], left[0], slices.Repeat([]float64{50}, n), right[1])
			return 0
		},
	} {
		result := func(set Set) []float64 {
			defer Use(set)()
			all := make([]float64, 3*n)
			speed := run(slices.Collect(slices.Chunk(all, n)))
			return append(all, speed)
		}
		want := result(Portable)
		for _, set := range Available() {
			if got := result(set); !floats.EqualApprox(got, want, 1e-12) || floats.Norm(got, 1) == 0 {
				t.Errorf("%s by %s is off by %g", name, set, floats.Distance(got, want, math.Inf(1)))
			}
		}
	}
}
