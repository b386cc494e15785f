package traffic

import (
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/lwr"
	"github.com/stackpinn/stackpinn/stack"
)

var central = &fd.Settings{Formula: fd.Central, Step: 1e-5}

func TestWindowDerivatives(t *testing.T) {
	set, _ := Simulate(ShortRoad())
	p, w, rng := planOf(set, 1), new(estimate.Window), rand.New(rand.NewPCG(2, 2))
	if err := p.fit.GuessWindow(0, w); err != nil {
		t.Fatal(err)
	}

	blended := 0
	for range 100 {
		at := w.Frame.Random(rng)
		value := func(v []float64) float64 { return p.fit.Road.FirstGuess(w, field.Point{T: v[0], X: v[1]}).Waves.U }
		got, want := p.fit.Road.FirstGuess(w, at).Waves, fd.Gradient(nil, value, []float64{at.T, at.X}, central)
		CheckClose(t, "the guess's ∂/∂t", got.T, want[0], 1e-7)
		CheckClose(t, "the guess's ∂/∂x", got.X, want[1], 1e-7)
		if _, slope := p.fit.Road.Jam.Share(w.Speed.At(&p.fit.Road.Speed, at, at.X)); slope != 0 {
			blended++
		}
	}
	if blended < 5 {
		t.Errorf("only %d points lie where the jam branch takes over", blended)
	}

	loss := p.trainer.LossOf(0, w)
	params := make([]float64, p.trainer.ParamCount())
	loss.Network.Init(params, stack.Start{Alpha: 0.5, Widen: 2}, 1)
	loss.Sampled(nil, params, 0, rng)
	for _, term := range loss.Loss.Terms(params) {
		if !(term.Loss > 0) {
			t.Errorf("the term %s adds nothing", term.Name)
		}
	}
	Must(0, loss.Loss.CheckGradient(params))
}

func TestCharacteristicIsTheDiagramsSlope(t *testing.T) {
	triangle := lwr.Triangular{FreeSpeed: 110, WaveSpeed: 19, JamDensity: 130, Smoothing: estimate.UsualSmoothing}
	d := estimate.Diagram{FreeSpeed: 110, WaveSpeed: 19}
	for _, k := range field.Centres(0, 130, 40) {
		CheckClose(t, "c", d.Characteristic(triangle.Speed(k)), fd.Derivative(triangle.Flow, k, central), 1e-5)
	}
	CheckClose(t, "c above the free speed", d.Characteristic(140), 110, 0)
}
