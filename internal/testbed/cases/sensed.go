package cases

import (
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/inverse"
	"github.com/stackpinn/stackpinn/law"
)

// Sensed returns the named case with no conditions, only sensors at the given places.
func Sensed(name string, times int, places ...float64) Case {
	c := Named(name)
	c.Problem, c.Readings, c.Fit = law.Problem{Flux: c.Problem.Flux, Domain: c.Problem.Domain}, nil, nil
	for _, at := range field.New(field.Nodes(c.Problem.Domain.T.Min, c.Problem.Domain.T.Max, times), places).Points() {
		c.Readings = append(c.Readings, law.Reading{T: at.T, X: at.X, U: c.Exact(at.T, at.X)})
	}
	return c
}

// Task returns the case as a solver takes it. It panics if the case is not valid.
func (c Case) Task() inverse.Task {
	p, err := inverse.FromScalar(c.Problem, c.Readings, c.Fit)
	if err != nil {
		panic(err)
	}
	return mustState(p)
}

// Task returns the case as a solver takes it, with the parameters to fit. It panics if that is not valid.
func (c System) Task(fit ...string) inverse.Task {
	return mustState(inverse.Problem{Problem: c.Problem, Readings: c.Readings, Fit: fit})
}

func mustState(p inverse.Problem) inverse.Task {
	task, err := p.State()
	if err != nil {
		panic(err)
	}
	return task
}
