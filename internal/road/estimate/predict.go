package estimate

import (
	"cmp"
	"maps"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/mlp"
)

// Predict implements [Estimator]. States that the model does not cover are NaN.
func (m *Model) Predict(dst []series.State, points []field.Point) {
	stage{m, m.Road.Architecture.Blocks}.Predict(dst, points)
}

// FirstGuess returns the estimate without the trained blocks, and without any calibration.
func (m *Model) FirstGuess() series.Estimator { return stage{m, 0} }

// A stage is the estimate after some of a model's blocks.
type stage struct {
	model  *Model
	blocks int
}

func (s stage) Predict(dst []series.State, points []field.Point) {
	if len(dst) != len(points) {
		panic("traffic: destination does not match the points")
	}
	if s.model.Windows == nil {
		panic("traffic: a Model must come from Reconstruct, Plan.Train or Load")
	}
	s.model.InChunks(len(points), func(from, to int) {
		s.estimate(dst[from:to], points[from:to])
		if c := s.model.Road.Correction; c != nil && s.blocks > 0 {
			c.apply(dst[from:to], s.model, points[from:to])
		}
	})
}

// InChunks shares the range from 0 to n among the model's threads.
func (m *Model) InChunks(n int, do func(from, to int)) {
	const chunk = 1024
	var workers errgroup.Group
	workers.SetLimit(cmp.Or(m.Threads, runtime.GOMAXPROCS(0)))
	for from := 0; from < n; from += chunk {
		workers.Go(func() error {
			do(from, min(from+chunk, n))
			return nil
		})
	}
	workers.Wait()
}

// estimate is Predict without a calibration, on one processor.
func (s stage) estimate(dst []series.State, points []field.Point) {
	road := &s.model.Road
	type part struct {
		point       int
		at          field.Point // where the regime is evaluated
		slow, dense float64     // the regime's weights in speed, and in density and flow
	}
	var parts [3][]part
	fills := make([]float64, len(points))
	for i, p := range points {
		dst[i] = series.State{Speed: math.NaN(), Density: math.NaN(), Flow: math.NaN()}
		if !s.model.Covers(p) {
			continue
		}
		dst[i] = series.State{}
		p = road.Local(p)
		m := mixtureAt(road.Fronts, p)
		fills[i] = m.fill
		for r, p := range [...]part{
			series.Smooth:  {i, p, 1 - m.weight, 1 - m.weight},
			series.Jammed:  {i, road.QueueSource(p, m.toQueue), m.weight * m.slow, m.weight * m.dense},
			series.Flowing: {i, p, m.weight * (1 - m.slow), m.weight * (1 - m.dense)},
		} {
			if p.slow+p.dense > 0 {
				parts[r] = append(parts[r], p)
			}
		}
	}
	for r, own := range parts {
		local, states := make([]field.Point, len(own)), make([]series.State, len(own))
		for i, p := range own {
			local[i] = p.at
		}
		s.model.RegimeStates(states, local, series.Regime(r), s.blocks)
		for i, p := range own {
			sum := &dst[p.point]
			if series.Regime(r) == series.Jammed {
				p.dense *= road.LanesAt(road.Local(points[p.point]).X) / road.LanesAt(p.at.X)
			}
			sum.Speed += p.slow * states[i].Speed
			sum.Density += p.dense * states[i].Density
			sum.Flow += p.dense * states[i].Flow
		}
	}
	for i, p := range points {
		fill(&dst[i], fills[i], road.Diagram.QueueSpeed())
		scaleAtStations(&dst[i], road.Stations, road.Local(p))
	}
}

// A blend is a window's blending weight at one point.
type blend struct {
	point  int
	weight float64
}

// RegimeStates stores one regime's states at local points in dst, which must be zero.
func (m *Model) RegimeStates(dst []series.State, points []field.Point, r series.Regime, blocks int) {
	road := &m.Road
	blends := map[int][]blend{}
	for i, p := range points {
		for w, weight := range Covering(m.Windows, p.T-road.Speed.Waves.Pace*p.X, p.X) {
			blends[w] = append(blends[w], blend{i, weight})
		}
	}
	// In order, so that a point's sum does not depend on the other points.
	for _, index := range slices.Sorted(maps.Keys(blends)) {
		own := make([]field.Point, len(blends[index]))
		for i, b := range blends[index] {
			own[i] = points[b.point]
		}
		for i, state := range road.windowStates(&m.Windows[index], own, r, blocks) {
			b := blends[index][i]
			dst[b.point].Add(b.weight, series.State{Speed: max(state.Speed, 0), Density: max(state.Density, 0)})
		}
	}
	for i := range dst {
		dst[i].Flow = dst[i].Density * dst[i].Speed
	}
}

// windowStates returns one window's speeds and densities in a regime.
func (r *Road) windowStates(w *Window, points []field.Point, in series.Regime, blocks int) []series.State {
	states := make([]series.State, len(points))
	if in != series.Smooth {
		c, mean := &r.States[in-series.Jammed], &w.States[in-series.Jammed]
		for i, p := range points {
			v := max(mean.At(c, p, r.standingPlace(p.X)), 0)
			states[i] = series.State{Speed: v, Density: r.densityAt(w, p, in, v)}
		}
		return states
	}
	inputs, outputs := NewInputs(r, w), make([]dual.Jet, len(points))
	r.Architecture.Stack(inputs).NewEvaluator(w.Params).Jets(outputs, points, blocks, mlp.Value)
	for i, p := range points {
		output := outputs[i].U
		// The block's law is for smooth waves, and fails where two states describe the road.
		if weight := mixtureAt(r.Fronts, p).weight; weight > 0 {
			output += weight * (inputs.Guess(p).Waves.U - output)
		}
		states[i].Speed, states[i].Density = inputs.State(p, output)
	}
	return states
}
