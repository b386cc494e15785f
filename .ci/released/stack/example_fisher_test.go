package stack_test

import (
	"context"
	"fmt"
	"math"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/stack"
	"github.com/stackpinn/stackpinn/train"
)

// The Fisher–KPP equation u_t = D u_xx + u(1-u), with D found from 35 readings.
func Example_fisherKPP() {
	// The readings come from a travelling wave that solves it for D = 0.02.
	wave := func(t, x float64) float64 { return math.Pow(1+math.Exp(x/math.Sqrt(6*0.02)-5*t/6), -2) }
	sensors := field.New(field.Nodes(0, 2, 5), field.Nodes(-1, 1, 7)).Points()
	var readings []float64
	for _, p := range sensors {
		readings = append(readings, wave(p.T, p.X))
	}

	grid := field.New(field.Nodes(0, 2, 15), field.Nodes(-1, 1, 25)).Points()
	law := stack.NewResidualTerm("law", grid, mlp.Full, func(r []dual.Number, s *stack.Sample) {
		u, diffusivity := s.Jets[0], s.Unknowns[0]
		growth := dual.Sub(u.U, dual.Mul(u.U, u.U))
		r[0] = dual.Sub(u.T, dual.Add(dual.Mul(diffusivity, u.XX), growth))
	})
	law.Unknowns = []string{"D"}
	net := stack.New(stack.Waves{{T: 1, Offset: -1}, {X: 1}}, 1, stack.Network(2, []int{10, 10}, 1))
	loss := stack.NewLoss(net, 0, law, stack.Data("readings", sensors, 0, readings))

	state := train.State{Params: make([]float64, loss.Len())}
	net.Init(state.Params, stack.Start{}, 1)
	state.Params[loss.Index("D")] = 0.1
	problem, err := loss.LeastSquares()
	check(err)
	lm, err := optim.NewLevenbergMarquardt(loss.Len())
	check(err)
	_, err = train.RunLeastSquares(context.Background(), &state, problem, lm, train.Resampling{}, train.Settings{Steps: 100})
	check(err)

	model := loss.Model(state.Params)
	u := model.Predict([]field.Point{{T: 1.2, X: 0.1}}, mlp.Value)[0].U
	fmt.Printf("D = %.4f\nu(1.2, 0.1) = %.3f, and the wave has %.3f\n", model.Unknowns["D"], u, wave(1.2, 0.1))
	// Output:
	// D = 0.0200
	// u(1.2, 0.1) = 0.450, and the wave has 0.450
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
