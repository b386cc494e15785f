package loss

import (
	"math/rand/v2"
	"sort"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/training"
	"github.com/stackpinn/stackpinn/mlp"
	"github.com/stackpinn/stackpinn/stack"
)

// trackGroup is the number of points drawn together from one track. It must fit a tile.
const trackGroup = 16

// trackTerms are the misfits of the potentials along the tracks.
type trackTerms struct {
	objective *Objective
	all       []*track
	lengths   []float64 // cumulative

	// A sample of pinned is one point. One of floating is a group on one track,
	// from which the track's unknown constant is taken out.
	pinned, floating *trackTerm
}

func newTrackTerms(o *Objective) *trackTerms {
	t := &trackTerms{objective: o, pinned: newTrackTerm(o.equation, 1), floating: newTrackTerm(o.equation, trackGroup)}
	if o.single == nil && o.form == network.Potential {
		t.all = o.initialTracks()
		for _, track := range t.all {
			track.pinToAnchors(o)
		}
	}
	return t
}

// gather takes the tracks that one equation now has, since those of its ends come and go.
func (t *trackTerms) gather() {
	if o := t.objective; o.single != nil && o.form == network.Potential {
		t.all = o.single.currentTracks()
	}
	t.lengths = t.lengths[:0]
	total := 0.0
	for _, track := range t.all {
		total += track.span().Length()
		t.lengths = append(t.lengths, total)
	}
}

// draw spreads about count points for each variable evenly over the tracks.
func (t *trackTerms) draw(count int, rng *rand.Rand) {
	terms := [...]*trackTerm{t.pinned, t.floating}
	for _, term := range terms {
		term.Points, term.drawn, term.along = term.Points[:0], term.drawn[:0], term.along[:0]
	}
	if len(t.all) == 0 {
		return
	}
	variables, last := len(t.objective.Units), len(t.lengths)-1
	groups := variables * ((count + trackGroup - 1) / trackGroup)
	for group := range groups {
		track := t.all[sort.SearchFloat64s(t.lengths[:last], t.lengths[last]*training.Stratum(group, groups, rng))]
		term := t.floating
		if track.pinned {
			term = t.pinned
		}
		for i := range trackGroup {
			s := track.span().Min + track.span().Length()*training.Stratum(i, trackGroup, rng)
			term.Points = append(term.Points, track.point(s))
			term.drawn, term.along = append(term.drawn, track), append(term.along, s)
		}
	}
	for _, term := range terms {
		share := float64(len(term.Points)/term.Group) / float64(groups*trackGroup)
		term.Weight = t.objective.tuning.tracks * float64(variables) * share
	}
}

type trackTerm struct {
	*equation
	*stack.ResidualTerm

	// For each point: its track, its place along it, the potential there, and that
	// potential's derivative in each fitted parameter.
	drawn                     []*track
	along, targets, gradients []float64
}

func newTrackTerm(e *equation, group int) *trackTerm {
	t := &trackTerm{equation: e}
	t.ResidualTerm = e.unknowns.newTerm("tracks", mlp.Value, t.residuals)
	t.Group, t.Count, t.Prepare = group, group, t.integrate
	return t
}

// integrate finds the targets under the flux's present parameters.
func (t *trackTerm) integrate([]float64) {
	for _, track := range t.drawn {
		if track.overTime && len(t.fitted) > 0 {
			track.fresh = false
		}
	}
	t.targets, t.gradients = t.targets[:0], t.gradients[:0]
	for i, track := range t.drawn {
		track.integrate(t.equation)
		t.targets = append(t.targets, track.value(track.potential, t.along[i]))
		for k := range t.fitted {
			derivative := 0.0
			if track.overTime {
				derivative = track.value(track.sensitivities[k], t.along[i])
			}
			t.gradients = append(t.gradients, derivative)
		}
	}
}

func (t *trackTerm) residuals(r []dual.Number, s *stack.Sample) {
	first, fitted := s.Index*len(r), len(t.fitted)
	track := t.drawn[first]
	// What the mean state gains after a track is pinned is no part of its integral.
	mean := t.meanIn(s, track.at)
	if track.overTime {
		mean = t.meanIn(s, track.pinAt)
	}
	var sum dual.Number
	for i, p := range s.Points {
		potential := dual.Add(s.Jets[i*t.outputs()+track.variable].U, dual.Scale(p.X, mean))
		r[i] = dual.Sub(potential, s.Lift(t.targets[first+i], t.gradients[(first+i)*fitted:][:fitted]))
		sum = dual.Add(sum, r[i])
	}
	if !track.pinned {
		constant := dual.Scale(1/float64(len(r)), sum)
		for i := range r {
			r[i] = dual.Sub(r[i], constant)
		}
	}
	if track.overTime {
		t.normaliser.apply(r, s)
	}
}
