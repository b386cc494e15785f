package lwr_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/lwr"
)

type diagram interface {
	law.Flux
	law.Bounded
	Flow(density float64) float64
	Speed(density float64) float64
	Capacity() float64
	CriticalDensity() float64
}

const free, wave, jam = 100, 20, 120

func triangular(smoothing float64) lwr.Triangular {
	return lwr.Triangular{FreeSpeed: free, WaveSpeed: wave, JamDensity: jam, Smoothing: smoothing}
}

func eachDiagram(t *testing.T, test func(t *testing.T, d diagram)) {
	for _, d := range []diagram{lwr.Greenshields{FreeSpeed: free, JamDensity: jam}, triangular(0), triangular(0.05), triangular(0.9)} {
		t.Run(fmt.Sprint(d), func(t *testing.T) { test(t, d) })
	}
}

func want(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !scalar.EqualWithinAbsOrRel(got, want, tolerance, tolerance) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func TestKnownValues(t *testing.T) {
	want(t, "Greenshields' flow", lwr.Greenshields{FreeSpeed: free, JamDensity: jam}.Flow(30), 2250, 1e-14)
	want(t, "free flow", triangular(0).Flow(10), 1000, 1e-14)
	want(t, "jammed flow", triangular(0).Flow(100), 400, 1e-14)
	want(t, "flow at a rounded corner", triangular(0.25).Flow(20), 2000/1.25, 1e-14)

	smooth := law.Bind(triangular(0.25))
	want(t, "slope on an empty road", smooth(dual.Var(0)).E1, free, 1e-14)
	want(t, "slope in a jam", smooth(dual.Var(jam)).E1, -wave, 1e-14)
}

func TestMethodsAgreeWithTheFlux(t *testing.T) {
	eachDiagram(t, func(t *testing.T, d diagram) {
		var values []float64
		for _, p := range d.Params() {
			values = append(values, p.Value)
		}
		if lo, hi := d.Bounds(values); lo != 0 || hi != jam {
			t.Errorf("bounds are %v and %v", lo, hi)
		}
		flux, top, at := law.Bind(d), 0.0, 0.0
		for _, u := range field.Nodes(0, jam, 12001) {
			flow := flux(dual.Const(u)).Real
			want(t, "Flow", d.Flow(u), flow, 1e-11)
			want(t, "density × Speed", u*d.Speed(u), flow, 1e-11)
			if flow > top {
				top, at = flow, u
			}
		}
		want(t, "Capacity", d.Capacity(), top, 1e-6)
		want(t, "CriticalDensity", d.CriticalDensity(), at, 0.005)
		want(t, "speed on an empty road", d.Speed(0), free, 0)
		want(t, "speed in a jam", d.Speed(jam), 0, 0)
	})
}

func TestParameterGradients(t *testing.T) {
	eachDiagram(t, func(t *testing.T, d diagram) {
		// The densities past the bounds are ones that a network passes through.
		for _, u := range []float64{-30, 7, 50, 110, 200} {
			for i, p := range d.Params() {
				with := func(value dual.Number) dual.Number {
					var params []dual.Number
					for _, q := range d.Params() {
						params = append(params, dual.Const(q.Value))
					}
					params[i] = value
					return d.Eval(dual.Const(u), params)
				}
				slope := fd.Derivative(func(v float64) float64 { return with(dual.Const(v)).Real }, p.Value, &fd.Settings{Formula: fd.Central})
				want(t, fmt.Sprintf("∂f(%v)/∂%s", u, p.Name), with(dual.Var(p.Value)).E1, slope, 1e-6)
			}
		}
	})
}

func TestProblemRefusesBadSmoothing(t *testing.T) {
	unit := law.Interval{Max: 1}
	for _, smoothing := range []float64{-0.1, 1, math.NaN()} {
		err := law.Problem{Flux: triangular(smoothing), Domain: law.Domain{T: unit, X: unit}}.Validate()
		if err == nil || !strings.Contains(err.Error(), "smoothing") {
			t.Errorf("smoothing %v: got %v", smoothing, err)
		}
	}
}
