package main

import (
	"context"
	"math"
	"path/filepath"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
)

// A task is one training run and its score. Lower scores are better.
type task struct {
	group, name string
	measure     string  // or, of a random problem, its description
	most        float64 // the highest score that passes, or zero for no bound
	prepare     func(context.Context) (pinn.Problem, scorer, error)
	change      func(*pinn.Settings) // of the defaults, unless nil
}

type scorer func(*pinn.Result) float64

// meanBounds holds the highest mean score that passes, for the groups that have one.
var meanBounds = map[string]float64{"boundary": 0.035, "sensors": 0.56}

// targets returns the problems that the default settings are held to. The
// viscous Burgers problem is left out unless data names the public data's folder.
func targets(data string, seed uint64) []task {
	var tasks []task
	for n := 1; n <= roads.Count; n++ {
		tasks = append(tasks, task{"boundary", roads.Name(n), "relative L2", 0.0466, fromBoundary(n), nil})
	}
	for n := 1; n <= roads.Count; n++ {
		tasks = append(tasks, task{"sensors", roads.Name(n), "error / interpolation's", 0, fromSensors(n), nil})
	}
	tasks = append(tasks, task{"free-speed", roads.Name(1), "error of the speed", 0.03, withUnknownSpeed(1, seed), nil})
	if data != "" {
		tasks = append(tasks, viscousTask(data))
	}
	for _, c := range cases.All() {
		tasks = append(tasks, caseTask(c))
	}
	for _, guess := range []float64{1, 20, -5} {
		t := caseTask(cases.FarGuess(guess))
		t.group, t.most = "far-guess", 0.001
		tasks = append(tasks, t)
	}
	for _, c := range cases.Extended() {
		t := caseTask(c)
		t.group, t.most = "extended", c.Tolerance
		tasks = append(tasks, t)
	}
	return tasks
}

type preparer = func(context.Context) (pinn.Problem, scorer, error)

// onRoad hands a road without its conditions, and its fine truth, to pose.
func onRoad(n int, pose func(p *pinn.Problem, truth *field.Field) scorer) preparer {
	return func(ctx context.Context) (pinn.Problem, scorer, error) {
		p := pinn.Problem{Problem: roads.WithoutConditions(roads.Problem(n))}
		truth, err := roads.FineTruth(ctx, roads.Problem(n))
		if err != nil {
			return p, nil, err
		}
		score := pose(&p, truth)
		return p, score, nil
	}
}

func estimate(r *pinn.Result, like *field.Field) []float64 {
	return r.Model.Field(r.Model.Stages()-1, like.T, like.X).U
}

func fromBoundary(n int) preparer {
	return onRoad(n, func(p *pinn.Problem, truth *field.Field) scorer {
		p.Readings = roads.Boundary(truth)
		return func(r *pinn.Result) float64 { return field.RelativeL2(estimate(r, truth), truth.U) }
	})
}

func fromSensors(n int) preparer {
	const sensors = 8
	return onRoad(n, func(p *pinn.Problem, truth *field.Field) scorer {
		p.Readings = roads.Sensors(truth, sensors)
		interpolated := roads.Interpolated(p.Readings, sensors, truth.X)
		return func(r *pinn.Result) float64 {
			return field.RMSE(estimate(r, truth), truth.U) / field.RMSE(interpolated, truth.U)
		}
	})
}

func withUnknownSpeed(n int, seed uint64) preparer {
	return onRoad(n, func(p *pinn.Problem, truth *field.Field) scorer {
		actual := p.Flux.(lwr.Greenshields)
		p.Flux, p.Fit = lwr.Greenshields{FreeSpeed: 1, JamDensity: actual.JamDensity}, []string{"free_speed"}
		p.Readings = roads.Noisy(roads.BoundaryAndSensors(truth, 3), 0.02, seed)
		return speedError("free_speed", actual.FreeSpeed)
	})
}

func speedError(name string, actual float64) scorer {
	return func(r *pinn.Result) float64 { return math.Abs(r.Model.Parameters()[name]/actual - 1) }
}

func viscousTask(data string) task {
	return task{
		"viscous", "burgers", "relative L2", 2e-4, viscousBurgers(filepath.Join(data, "burgers", "truth.csv")), nil,
	}
}

func viscousBurgers(truthFile string) preparer {
	return func(context.Context) (pinn.Problem, scorer, error) {
		p := pinn.Problem{Problem: law.Problem{
			Flux: law.Burgers{}, Viscosity: 0.01 / math.Pi,
			Domain:  law.Domain{T: law.Interval{Max: 1}, X: law.Interval{Min: -1, Max: 1}},
			Initial: law.ConditionFunc(func(x float64) float64 { return -math.Sin(math.Pi * x) }),
			Left:    law.Constant(0), Right: law.Constant(0),
		}}
		columns, _, err := table.ReadFloats(context.Background(), truthFile, table.Options{}, "t", "x", "u")
		return p, func(r *pinn.Result) float64 {
			points, u := make([]field.Point, len(columns[0])), make([]float64, len(columns[0]))
			for i := range points {
				points[i] = field.Point{T: columns[0][i], X: columns[1][i]}
			}
			r.Model.Predict(u, points)
			return field.RelativeL2(u, columns[2])
		}, err
	}
}

// caseTask scores a small case. One that lacks the note or warning that it
// calls for scores 1.
func caseTask(c cases.Case) task {
	t := task{group: "cases", name: c.Name, measure: "relative L1", most: 0.02}
	score := func(r *pinn.Result) float64 {
		has := r.Verdict.Notices.Has
		if c.IdleEnd != "" && !has(notice.IdleEnd) || len(c.Fit) > len(c.Fitted) && !has(notice.UndeterminedParameter) {
			return 1
		}
		truth := c.Truth(101, 400)
		return field.RelativeL1(estimate(r, truth), truth.U)
	}
	for name, speed := range c.Fitted {
		t.measure, t.most, score = "error of the speed", 0.01, speedError(name, speed)
	}
	t.prepare = func(context.Context) (pinn.Problem, scorer, error) {
		return pinn.Problem{Problem: c.Problem, Readings: c.Readings, Fit: c.Fit}, score, nil
	}
	return t
}
