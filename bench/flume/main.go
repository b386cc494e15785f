// Flume predicts each gauge of the CADAM dam break over a sill from the other three, with
// Manning's n unknown, and sets that beside a plain simulation with the usual n.
//
//	STACKPINN_DATA=DIR go run ./bench/flume [-only G4]
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/system"
)

type gauge struct {
	name   string
	x      float64
	points []field.Point
	depths []float64
}

func flume() system.Problem {
	bed := law.Sampled{Knots: []float64{25.5, 28.5, 31.5}, Values: []float64{0, 0.4, 0}}
	depth := law.ConditionFunc(func(x float64) float64 {
		switch {
		case x < 15.5:
			return 0.75
		case x > 28.5:
			return max(0.15-bed.At(x), 0)
		}
		return 0
	})
	return system.Problem{
		Law:     system.ShallowWater{Gravity: 9.81, Manning: 0.0125, Bed: bed},
		Domain:  law.Domain{T: law.Interval{Max: 40}, X: law.Interval{Max: 38}},
		Initial: system.State{"h": depth, "q": law.Constant(0)},
		Left:    system.End{Kind: law.Wall}, Right: system.End{Kind: law.Wall},
	}
}

func readGauges(data string) ([]gauge, error) {
	gauges := []gauge{{name: "G4", x: 19.5}, {name: "G10", x: 25.5}, {name: "G13", x: 28.5}, {name: "G20", x: 35.5}}
	for i := range gauges {
		g := &gauges[i]
		path := filepath.Join(data, "flume", g.name+".csv")
		columns, _, err := table.ReadFloats(context.Background(), path, table.Options{}, "X", "Y")
		if err != nil {
			return nil, err
		}
		for row, t := range columns[0] {
			if flume().Domain.T.Contains(t) {
				g.points, g.depths = append(g.points, field.Point{T: t, X: g.x}), append(g.depths, columns[1][row])
			}
		}
	}
	return gauges, nil
}

// simulated returns the root mean square error of finite volumes at a gauge.
func (g gauge) simulated(ctx context.Context, p system.Problem, order int) (float64, error) {
	s := godunov.DefaultSettings()
	s.Order = order
	r, err := godunov.SolveSystem(ctx, p, s, g.points)
	if err != nil {
		return 0, err
	}
	return field.RMSE(r.Values[0], g.depths), nil
}

// without returns the problem whose readings are those of the other gauges.
func without(hidden gauge, all []gauge) pinn.SystemProblem {
	p := pinn.SystemProblem{Problem: flume(), Fit: []string{"manning"}}
	for _, g := range all {
		for i := 0; i < len(g.points) && g.name != hidden.name; i++ {
			p.Readings = append(p.Readings, system.Reading{T: g.points[i].T, X: g.x, Component: "h", Value: g.depths[i]})
		}
	}
	return p
}

func predict(ctx context.Context, hidden gauge, all []gauge) error {
	p := without(hidden, all)
	start, settings := time.Now(), pinn.SharpSystem(p)
	network, err := pinn.TrainSystem(ctx, p, settings, pinn.Hooks{})
	if err != nil {
		return err
	}
	r, err := pinn.Choose(ctx, p, settings, network)
	if err != nil {
		return err
	}
	fmt.Printf("%s,%.0f,%s,%.4f,%.4f", hidden.name, time.Since(start).Seconds(), r.Model.Method(),
		r.Model.Parameters()["manning"], r.StandardErrors["manning"])
	for _, model := range []*pinn.Model{r.Model, network.Model} {
		depths := slices.Clone(hidden.depths)
		model.Predict(depths, hidden.points)
		fmt.Printf(",%.4f", field.RMSE(depths, hidden.depths))
	}
	p.Values = r.Model.Parameters()
	for i, problem := range []system.Problem{flume(), flume(), p.Problem} {
		miss, err := hidden.simulated(ctx, problem, min(i+1, 2))
		if err != nil {
			return err
		}
		fmt.Printf(",%.4f", miss)
	}
	fmt.Printf(",%q\n", r.Verdict.Notices.Texts(notice.Warning))
	return nil
}

func main() {
	only := flag.String("only", "", "predict this `gauge` alone")
	flag.Parse()
	gauges, err := readGauges(os.Getenv("STACKPINN_DATA"))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("gauge,seconds,method,n,its standard error,delivered [m],network [m]," +
		"first order [m],second order [m],second order with that n [m],warnings")
	for _, g := range gauges {
		if *only == "" || *only == g.name {
			if err := predict(context.Background(), g, gauges); err != nil {
				log.Fatal(err)
			}
		}
	}
}
