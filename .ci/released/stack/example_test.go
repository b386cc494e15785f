package stack_test

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// advection asks for u_t + u_x = 0 everywhere, and for u = sin x at t = 0.
type advection struct{ points []field.Point }

func (a advection) Begin([]float64) ([]field.Point, int) { return a.points, 1 }
func (a advection) Channels(int) mlp.Channels            { return mlp.Gradient }

func (a advection) Eval(v *stack.View) (loss float64) {
	for i, p := range v.Points {
		u := v.Jets.At(0, i)
		residual, misfit := u.T+u.X, 0.0
		if p.T == 0 {
			misfit = u.U - math.Sin(p.X)
		}
		loss += residual*residual + misfit*misfit
		v.Adjoints.Add(0, i, dual.Jet{U: 2 * misfit, T: 2 * residual, X: 2 * residual})
	}
	return loss
}

// A term of one's own, minimised by gonum.
func Example() {
	model := stack.New(stack.Waves{{T: 1}, {X: 1}}, 1, stack.Network(2, []int{8}, 1), stack.Residual(2, []int{8}, 1))
	grid := field.New(field.Nodes(0, 0.5, 5), field.Nodes(-1, 1, 11))
	loss := stack.NewLoss(model, 0, advection{grid.Points()})
	params := make([]float64, loss.Len())
	model.Init(params, stack.Start{Alpha: 0.1}, 1)

	result, err := optimize.Minimize(optimize.Problem{Func: loss.Func, Grad: loss.Grad},
		params, &optimize.Settings{MajorIterations: 300}, &optimize.LBFGS{})
	if err != nil {
		panic(err)
	}

	u := make([]dual.Jet, 1)
	model.NewEvaluator(result.X).Jets(u, []field.Point{{T: 0.5, X: 0.8}}, 1, mlp.Value)
	fmt.Printf("u(0.5, 0.8) = %.2f, and sin 0.3 = %.2f\n", u[0].U, math.Sin(0.3))
	// Output: u(0.5, 0.8) = 0.30, and sin 0.3 = 0.30
}
