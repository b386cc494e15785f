package calibration

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/optim"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/train"
)

const (
	folds = 4
	// Truth is thinned to about mostExamples, and a day needs leastExamples.
	leastExamples, mostExamples = 200, 120_000
)

// An Example is one true speed.
type Example struct {
	inputs       []float64
	estimate     float64
	error        float64 // the truth less the estimate
	day, stretch int     // the folds that it falls in, by either rule
}

// Learn gives the block its members, and measures their gain. Zero threads mean all processors.
func Learn(b *estimate.CalibratedBlock, ctx context.Context, examples []Example, days, threads int) (gain Gain,
	err error) {
	// The members that are kept have each seen most of every day.
	byStretch, byDay := func(e *Example) int { return e.stretch }, func(e *Example) int { return e.day }
	b.Members, gain, err = crossFit(b, ctx, examples, folds, threads, byStretch)
	if err == nil && days > 1 {
		_, gain, err = crossFit(b, ctx, examples, min(days, folds), threads, byDay)
		gain.ByDay = true
	}
	return gain, err
}

// Examples returns those of one of the days, drawn evenly. The model was made from the set.
func Examples(m estimate.Model, set *sensor.Set, truth []sensor.Reading, block estimate.CalibratedBlock, day,
	days int) ([]Example, error) {
	m.Road.Correction = nil
	known := slices.DeleteFunc(slices.Clone(truth), func(r sensor.Reading) bool {
		return math.IsNaN(series.StateOf(r).Speed) || !m.Covers(field.Point{T: r.Time, X: r.Position})
	})
	if len(known) < leastExamples {
		return nil, series.TooFew("only %d true speeds lie within the readings, and %d are needed; check that "+
			"both files have one clock and one kind of position", len(known), leastExamples)
	}
	// The order of the rows must not count.
	slices.SortFunc(known, func(a, b sensor.Reading) int {
		return slices.Compare([]float64{a.Time, a.Position, a.Speed}, []float64{b.Time, b.Position, b.Speed})
	})
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(known), func(i, j int) { known[i], known[j] = known[j], known[i] })
	known = known[:min(len(known), mostExamples/days)]
	points := make([]field.Point, len(known))
	states := make([]series.State, len(known))
	phases := make([]float64, len(known))
	for i, r := range known {
		points[i], phases[i] = field.Point{T: r.Time, X: r.Position}, r.Time-series.TypicalPace*r.Position
	}
	m.Predict(states, points)
	// Twelve stretches lean with the waves, so that no jam is both learnt and scored.
	sorted := slices.Sorted(slices.Values(phases))
	c, examples := estimate.Correction{Block: block, Stations: SeriesOf(&m, set)}, make([]Example, len(known))
	m.InChunks(len(known), func(from, to int) {
		inputs, n := c.Inputs(&m, points[from:to], states[from:to]), block.Network().Inputs()
		for i := from; i < to; i++ {
			rank, _ := slices.BinarySearch(sorted, phases[i])
			examples[i] = Example{
				inputs: inputs[(i-from)*n:][:n], estimate: states[i].Speed,
				error: series.StateOf(known[i]).Speed - states[i].Speed,
				day:   day % folds, stretch: 3 * folds * rank / len(known) % folds,
			}
		}
	})
	return examples, nil
}

// crossFit trains a member without each fold, and scores it on that fold.
func crossFit(b *estimate.CalibratedBlock, ctx context.Context, examples []Example, folds, threads int,
	foldOf func(*Example) int) ([][]float64, Gain, error) {
	members, before, after := make([][]float64, folds), make([]float64, folds), make([]float64, folds)
	var workers errgroup.Group
	workers.SetLimit(cmp.Or(threads, runtime.GOMAXPROCS(0)))
	for fold := range folds {
		workers.Go(func() (err error) {
			var kept, heldOut []*Example
			for i := range examples {
				if e := &examples[i]; foldOf(e) == fold {
					heldOut = append(heldOut, e)
				} else {
					kept = append(kept, e)
				}
			}
			if len(kept) == 0 {
				return series.TooFew("the truth lies all at one time and place; give that of a whole road over " +
					"an hour or more")
			}
			if members[fold], err = trainMember(b, ctx, kept, uint64(fold)); err != nil {
				return err
			}
			for batch := range slices.Chunk(heldOut, 1024) {
				var inputs []float64
				for _, e := range batch {
					inputs = append(inputs, e.inputs...)
				}
				changes := make([]float64, len(batch))
				b.Outputs(changes, inputs, members[fold])
				for i, e := range batch {
					left := e.error - max(changes[i], -e.estimate)
					before[fold], after[fold] = before[fold]+e.error*e.error, after[fold]+left*left
				}
			}
			return nil
		})
	}
	err, n := workers.Wait(), float64(len(examples))
	return members, Gain{Before: math.Sqrt(floats.Sum(before) / n), After: math.Sqrt(floats.Sum(after) / n),
		Speeds: len(examples)}, err
}

// trainMember fits one network by least squares, with weight decay.
func trainMember(b *estimate.CalibratedBlock, ctx context.Context, examples []*Example, seed uint64) ([]float64,
	error) {
	const steps, batchTiles, decay = 3000, 16, 5e-3
	network := b.Network()
	state := &train.State{Params: make([]float64, network.Len())}
	network.Init(state.Params, 0, rand.New(rand.NewPCG(seed, 2)))
	pass, in, out, adjoints := network.NewPass(), mlp.NewTile(network.Inputs()), mlp.NewTile(1), mlp.NewTile(1)
	objective := func(gradient, params []float64, _ int, rng *rand.Rand) (loss float64) {
		pass.Load(params)
		for range batchTiles {
			var targets [mlp.TilePoints]float64
			for i := range targets {
				e := examples[rng.IntN(len(examples))]
				estimate.SetColumn(in, i, e.inputs)
				targets[i] = e.error / (estimate.CorrectionUnit * b.FreeSpeed)
			}
			pass.Forward(out, in, mlp.Value)
			for i, y := range out.Flat(0, mlp.Value) {
				const weight = 1.0 / (batchTiles * mlp.TilePoints)
				loss += weight * (y - targets[i]) * (y - targets[i])
				adjoints.Flat(0, mlp.Value)[i] = 2 * weight * (y - targets[i])
			}
			pass.Backward(nil, adjoints)
		}
		pass.Gradient(gradient)
		floats.AddScaled(gradient, 2*decay, params)
		return loss + decay*floats.Dot(params, params)
	}
	err := train.Run(ctx, state, objective, optim.NewAdam(network.Len()),
		train.Settings{Steps: steps, Rate: train.Linear(5e-3, 1e-4, steps).WarmUp(50), Seed: seed})
	return state.Params, err
}

// A Gain is what a calibration does to the RMSE of speed, in km/h, on truth that it was not trained on.
type Gain struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
	Speeds int     `json:"speeds"` // how many were compared
	// ByDay says that whole days were held out. Of a single day, stretches of time are, which flatters.
	ByDay bool `json:"by_day"`
}
