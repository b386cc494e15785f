package bench

import (
	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/stack"
)

// training is the work that peers/step.py times: the paper's model and loss on
// fixed random points, with a tenth as many readings.
type training struct {
	loss             *stack.Loss
	params, gradient []float64
	flops            float64 // of a step's matrix products, with all four channels at every stage
}

func newTraining(blocks, points int) *training {
	rng := newRand()
	physics := strongForm{points: randomPoints(points, rng), viscosities: make([]float64, blocks+1)}
	for i := range blocks {
		physics.viscosities[i] = 0.1 * (1 - float64(i*i)/float64(blocks*blocks))
	}
	data := misfit{points: randomPoints(points/10, rng)}
	for range data.points {
		data.values = append(data.values, rng.Float64())
	}
	model := paperModel(blocks)
	t := &training{loss: stack.NewLoss(model, 0, physics, data), params: make([]float64, model.Len()), gradient: make([]float64, model.Len())}
	t.loss.Penalty = stack.Penalty{Weight: 1, Power: 2}
	model.Init(t.params, stack.Start{Alpha: 0.1}, 1)
	t.flops = 3 * productFlops(model.Shapes()) * float64(4*len(physics.points)+len(data.points))
	return t
}

func paperModel(blocks int) *stack.Stack {
	stages := []stack.Stage{stack.Network(2, []int{30, 30, 30}, 1)}
	for range blocks {
		stages = append(stages, stack.Residual(2, []int{40, 40, 40}, 1))
	}
	return stack.New(stack.Waves{{T: 1}, {X: 1}}, 1, stages...)
}

func (t *training) step(optimizer optim.Optimizer) {
	t.loss.Eval(t.gradient, t.params)
	optimizer.Step(t.params, t.gradient, 1e-3)
}

// productFlops counts the operations that take one channel of one point through
// the weights. The reverse pass does twice as many.
func productFlops(shapes []optim.Shape) (flops float64) {
	for _, s := range shapes {
		flops += float64(2 * (s.Rows - 1) * s.Cols)
	}
	return flops
}

// strongForm is λ times the mean square of u_t + V(1-2u)·u_x - γ·u_xx.
type strongForm struct {
	points      []field.Point
	viscosities []float64
}

func (s strongForm) Begin([]float64) ([]field.Point, int) { return s.points, 1 }

func (s strongForm) Channels(stage int) mlp.Channels {
	if s.viscosities[stage] == 0 {
		return mlp.Gradient
	}
	return mlp.Full
}

func (s strongForm) Eval(v *stack.View) (loss float64) {
	const lambda, freeSpeed = 0.1, 1.5
	weight, viscosity := lambda/float64(len(s.points)), s.viscosities[v.Stage]
	for i := range v.Points {
		u := v.Jets.At(0, i)
		speed := freeSpeed * (1 - 2*u.U)
		r := u.T + speed*u.X
		if viscosity != 0 {
			r -= viscosity * u.XX
		}
		g := 2 * weight * r
		loss += weight * r * r
		v.Adjoints.Add(0, i, dual.Jet{U: -2 * freeSpeed * u.X * g, T: g, X: speed * g, XX: -viscosity * g})
	}
	return loss
}

// misfit is the mean square distance from the readings.
type misfit struct {
	points []field.Point
	values []float64
}

func (m misfit) Begin([]float64) ([]field.Point, int) { return m.points, 1 }
func (m misfit) Channels(int) mlp.Channels            { return mlp.Value }

func (m misfit) Eval(v *stack.View) (loss float64) {
	weight := 1 / float64(len(m.points))
	for i := range v.Points {
		r := v.Jets.At(0, i).U - m.values[v.First+i]
		loss += weight * r * r
		v.Adjoints.Add(0, i, dual.Jet{U: 2 * weight * r})
	}
	return loss
}
