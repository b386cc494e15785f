package fronts

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
)

// The smoother must agree with conditioning the joint Gaussian directly.
func TestSmootherIsTheGaussianPosterior(t *testing.T) {
	b := balance{seconds: 30, lasting: 0.9}
	for i := range 6 {
		b.steps = append(b.steps, balanceStep{surplus: 10 * math.Sin(float64(i)), counted: 20, signal: float64(3 * i),
			persistent: 0.8 * min(float64(i), 1)})
	}
	noise := countNoise{stock: [2]float64{2}, miscount: [2]float64{0.1}}
	n := len(b.steps)
	joint, cross, surplus := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil), mat.NewVecDense(n, nil)
	for i, u := range b.steps {
		surplus.SetVec(i, u.surplus)
		for j, v := range b.steps {
			cross.Set(i, j, math.Pow(0.8, math.Abs(float64(i-j)))*v.signal)
			steady := float64((i+1)*(j+1)) * (math.Pow(30*usualRamps, 2) + math.Pow(20*usualShare, 2))
			joint.Set(i, j, u.signal*cross.At(i, j)+vague+steady+float64(min(i, j)+1)*20*0.1)
		}
		joint.Set(i, i, joint.At(i, i)+2*2)
	}
	var solved mat.Dense
	Must(0, solved.Solve(joint, cross.T()))
	means, deviations := b.smooth(noise)
	for i := range n {
		CheckClose(t, "mean", means[i], mat.Dot(solved.ColView(i), surplus), 1e-6)
		CheckClose(t, "deviation", deviations[i], math.Sqrt(1-mat.Dot(solved.ColView(i), cross.RowView(i))), 1e-6)
	}
}
