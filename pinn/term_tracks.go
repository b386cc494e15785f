package pinn

import (
	"math/rand/v2"
	"sort"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// trackTerm is the misfit of the potential along the tracks. Each tile lies on
// one track, so that a track's unknown constant can be taken out tile by tile.
type trackTerm struct {
	*equation
	tracks  []*track
	lengths []float64 // cumulative

	drawn   []*track // for each tile
	points  []field.Point
	along   []float64
	targets []float64
}

// gather takes the data's tracks, and those that the ends now give.
func (t *trackTerm) gather(d *data) {
	t.tracks, t.lengths = append(t.tracks[:0], d.tracks...), t.lengths[:0]
	for _, e := range d.ends {
		t.tracks = append(t.tracks, e.stretches()...)
	}
	total := 0.0
	for _, track := range t.tracks {
		total += track.span().Length()
		t.lengths = append(t.lengths, total)
	}
}

// draw spreads about count points evenly over the tracks.
func (t *trackTerm) draw(count int, rng *rand.Rand) {
	t.drawn, t.points, t.along = t.drawn[:0], t.points[:0], t.along[:0]
	if len(t.tracks) == 0 {
		return
	}
	tiles := (count + mlp.TilePoints - 1) / mlp.TilePoints
	for tile := range tiles {
		place := t.lengths[len(t.lengths)-1] * (float64(tile) + rng.Float64()) / float64(tiles)
		track := t.tracks[sort.SearchFloat64s(t.lengths[:len(t.lengths)-1], place)]
		t.drawn = append(t.drawn, track)
		for i := range mlp.TilePoints {
			s := track.span().Min + track.span().Length()*(float64(i)+rng.Float64())/mlp.TilePoints
			t.points, t.along = append(t.points, track.point(s)), append(t.along, s)
		}
	}
}

func (t *trackTerm) Begin([]float64) ([]field.Point, int) {
	for _, track := range t.drawn {
		if track.overTime && len(t.flux.fitted) > 0 {
			track.fresh = false
		}
	}
	t.targets = t.targets[:0]
	for i, s := range t.along {
		track := t.drawn[i/mlp.TilePoints]
		track.integrate(t.flux)
		t.targets = append(t.targets, track.value(0, s))
	}
	return t.points, mlp.TilePoints
}

func (t *trackTerm) Channels(int) mlp.Channels { return mlp.Value }

func (t *trackTerm) Eval(v *stack.View) (loss float64) {
	track := t.drawn[v.First/mlp.TilePoints]
	var misfits [mlp.TilePoints]float64
	constant := 0.0
	for i, p := range v.Points {
		misfits[i] = v.Jets.At(0, i).U + t.slope*p.X - t.targets[v.First+i]
		if !track.pinned {
			constant += misfits[i] / mlp.TilePoints
		}
	}
	weight := 1 / float64(len(t.points))
	if track.overTime {
		weight *= t.fairness
	}
	for i, p := range v.Points {
		misfit := misfits[i] - constant
		loss += weight * misfit * misfit
		pull := 2 * weight * misfit
		v.Adjoints.Add(0, i, dual.Jet{U: pull})
		t.addSlopeGradient(v, pull*p.X)
		for k := range t.flux.fitted {
			v.OwnedGradient[k] -= pull * track.value(1+k, t.along[v.First+i])
		}
	}
	if track.overTime {
		t.addFairnessGradient(v, loss)
	}
	return loss
}
