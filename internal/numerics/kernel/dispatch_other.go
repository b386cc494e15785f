//go:build !(amd64 || arm64) || purego || noasm

package kernel

// Available lists the implementations that this processor runs, fastest first.
func Available() []Set { return []Set{Portable} }

const noVectors = "kernel: no vector implementation"

func gemmPanel(*product, int, int) int                { panic(noVectors) }
func addProduct(_, _, _ *byte, _ **byte, _, _, _ int) { panic(noVectors) }
func sincos(_, _, _, _ *byte, _, _ int)               { panic(noVectors) }

func gemv[T Float](y, a, x []T)                 { gemvPortable(y, a, x) }
func tanh[T Float](x []T, _ *byte)              { tanhPortable(x) }
func chain[T Float](jets []T, n, channels int)  { chainPortable(jets, n, channels) }
func chainBack[T Float](g, jets []T, n, ch int) { chainBackPortable(g, jets, n, ch) }
func adam(x, m, v, g []float64, step *AdamStep) { adamPortable(x, m, v, g, step) }
func peak(rounds int) (flopsPerRound int)       { return peakPortable(rounds) }

func narrow([]float32, []float64) int { return 0 }
func widen([]float64, []float32) int  { return 0 }

func pack(dst []float64, src Rows, rows, n, k int)      { packPortable(dst, src, rows, n, k) }
func update(c Rows, start, a, b []float64, m, n, k int) { updatePortable(c, start, a, b, m, n, k) }

func foldBack[T Float](adjoints, jets, weights []T, rows, width, stride, channels int) {
	foldBackPortable(adjoints, jets, weights, rows, width, stride, channels)
}
