// Consumer stands for someone else's module. It solves a law with a flux of its
// own twice, by finite volumes and by a stack of networks, and fails unless both
// find the exact answer. .ci/install.sh builds it outside the checkout.
package main

import (
	"context"
	"fmt"
	"log"
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// flux is eᵘ, whose waves move at the speed eᵘ.
func flux(u dual.Number) dual.Number { return dual.Exp(u) }

// exact is a fan: the state whose wave has come from (-1, 0).
func exact(t, x float64) float64 { return math.Log(x / (1 + t)) }

// term asks for the law at every point, and for the known state at t = 0 and x = 1.
type term struct{ points []field.Point }

func (l term) Begin([]float64) ([]field.Point, int) { return l.points, 1 }
func (l term) Channels(int) mlp.Channels            { return mlp.Gradient }

func (l term) Eval(v *stack.View) (loss float64) {
	for i, p := range v.Points {
		u := v.Jets.At(0, i)
		f := flux(dual.Var(u.U))
		residual, misfit := u.T+f.E1*u.X, 0.0
		if p.T == 0 || p.X == 1 {
			misfit = u.U - exact(p.T, p.X)
		}
		loss += residual*residual + misfit*misfit
		v.Adjoints.Add(0, i, dual.Jet{U: 2 * (residual*f.E12*u.X + misfit), T: 2 * residual, X: 2 * residual * f.E1})
	}
	return loss
}

func main() {
	volumes, err := godunov.Solve(context.Background(), law.Problem{
		Flux:    law.FluxFunc(flux),
		Domain:  law.Domain{T: law.Interval{Max: 1}, X: law.Interval{Min: 1, Max: 3}},
		Initial: law.ConditionFunc(func(x float64) float64 { return exact(0, x) }),
		Left:    law.ConditionFunc(func(t float64) float64 { return exact(t, 1) }),
	}, godunov.DefaultSettings())
	if err != nil {
		log.Fatal(err)
	}
	points := volumes.Field.Points()
	check("godunov", points, volumes.Field.U)

	model := stack.New(stack.Waves{{T: 2, Offset: -1}, {X: 1, Offset: -2}}, 1,
		stack.Network(2, []int{8}, 1), stack.Residual(2, []int{8}, 1))
	loss := stack.NewLoss(model, 0, term{field.New(field.Nodes(0, 1, 11), field.Nodes(1, 3, 21)).Points()})
	params := make([]float64, loss.Len())
	model.Init(params, stack.Start{Alpha: 0.1}, 1)
	best, err := optimize.Minimize(optimize.Problem{Func: loss.Func, Grad: loss.Grad},
		params, &optimize.Settings{MajorIterations: 500}, &optimize.LBFGS{})
	if err != nil {
		log.Fatal(err)
	}
	jets, u := make([]dual.Jet, len(points)), make([]float64, len(points))
	model.NewEvaluator(best.X).Jets(jets, points, 1, mlp.Value)
	for i, jet := range jets {
		u[i] = jet.U
	}
	check("stack", points, u)
}

func check(solver string, points []field.Point, u []float64) {
	truth := make([]float64, len(points))
	for i, p := range points {
		truth[i] = exact(p.T, p.X)
	}
	relative := field.RelativeL2(u, truth)
	fmt.Printf("%s: relative L2 error %.2g\n", solver, relative)
	if !(relative < 0.01) {
		log.Fatalf("%s missed the exact answer", solver)
	}
}
