package stack

import (
	"fmt"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/mlp"
)

// linearization holds the weighted residuals of one tile at one stage, sample
// after sample, and their derivatives in what each sample reads.
type linearization struct {
	values []float64
	slopes []float64 // a row for each residual, a column for each input

	term      *ResidualTerm
	sample    Sample
	residuals []dual.Number  // of the sample
	inputs    []*dual.Number // into the sample: the channels read, then the unknowns
	unread    []*dual.Number // its other channels
	places    []int          // in a tile, of the channels that the first sample reads
	unknowns  []int          // their places among the owned parameters
	shifts    []int          // for each residual, its sample's first point in the tile
}

func resize[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// set evaluates a view, with or without derivatives.
func (l *linearization) set(b *batch, v *View, of *Stack, derivatives bool) {
	l.layOut(b, v, of)
	t, s, n := l.term, &l.sample, len(l.inputs)
	samples := len(v.Points) / t.Group
	l.values, l.slopes = resize(l.values, samples*t.Count), resize(l.slopes, samples*t.Count*n)
	l.shifts = resize(l.shifts, len(l.values))
	weight := b.stageWeights[v.Stage]
	scale := math.Sqrt(weight / float64(len(b.points)/t.Group))
	s.Index = v.First / t.Group
	for i := range samples {
		values, slopes, shift := l.values[i*t.Count:][:t.Count], l.slopes[i*t.Count*n:][:t.Count*n], i*t.Group
		s.Points = v.Points[shift:][:t.Group]
		for k, place := range l.places {
			l.inputs[k].Real = v.Jets[place+shift]
		}
		if t.Weights != nil {
			scale = math.Sqrt(weight * t.Weights[s.Index])
		}
		switch {
		case scale == 0:
			clear(l.residuals)
			clear(slopes)
		case derivatives && n > 0:
			l.differentiate(slopes)
		default:
			l.call()
		}
		for j := range values {
			r := dual.Number{Real: l.residuals[j].Real, E1: 1}
			if math.IsNaN(r.Real) {
				l.checkUnread(j)
			}
			if t.Threshold > 0 {
				r = dual.HuberRoot(r, t.Threshold)
			}
			values[j], l.shifts[i*t.Count+j] = scale*r.Real, shift
			for k := j * n; derivatives && k < (j+1)*n; k++ {
				slopes[k] *= scale * r.E1
			}
		}
		s.Index++
	}
}

// layOut sizes the sample, and lists its inputs. The channels that the term does
// not read are NaN, so that a use of them shows.
func (l *linearization) layOut(b *batch, v *View, of *Stack) {
	t, s := b.residuals, &l.sample
	l.term, l.unknowns, l.residuals = t, b.unknowns, resize(l.residuals, t.Count)
	s.Stage, s.Unknowns = v.Stage, resize(s.Unknowns, len(b.values))
	s.shape(of, t.Group*of.outputs)
	l.inputs, l.unread, l.places = l.inputs[:0], l.unread[:0], l.places[:0]
	for i := range t.Group * of.outputs {
		point, output := i/of.outputs, i%of.outputs
		for plane := range int(of.planes) {
			number := s.number(of, i, plane)
			*number = dual.Const(math.NaN())
			if plane < int(b.read[v.Stage]) {
				l.inputs = append(l.inputs, number)
				l.places = append(l.places, (output*int(of.planes)+plane)*mlp.TilePoints+point)
			} else {
				l.unread = append(l.unread, number)
			}
		}
	}
	for k, value := range b.values {
		s.Unknowns[k] = dual.Const(value)
		l.inputs = append(l.inputs, &s.Unknowns[k])
	}
}

func (l *linearization) call() {
	clear(l.residuals)
	l.term.residuals(l.residuals, &l.sample)
}

// differentiate seeds the sample's inputs two at a time.
func (l *linearization) differentiate(slopes []float64) {
	n := len(l.inputs)
	for first := 0; first < n; first += 2 {
		second := min(first+1, n-1)
		l.inputs[first].E1, l.inputs[second].E2 = 1, 1
		l.call()
		l.inputs[first].E1, l.inputs[second].E2 = 0, 0
		for j := range l.residuals {
			slopes[j*n+first], slopes[j*n+second] = l.residuals[j].E1, l.residuals[j].E2
		}
	}
}

// checkUnread panics if a residual is NaN only because of the channels not read.
func (l *linearization) checkUnread(residual int) {
	callWith := func(value float64) {
		for _, number := range l.unread {
			number.Real = value
		}
		l.call()
	}
	if callWith(1); !math.IsNaN(l.residuals[residual].Real) {
		panic(fmt.Sprintf("stack: %s depends on a channel of stage %d that it does not ask for",
			l.term.Name, l.sample.Stage))
	}
	callWith(math.NaN())
}

// addDerivatives adds those of one residual, times a factor, to the adjoints of
// the tile and to the gradient of the owned parameters.
func (l *linearization) addDerivatives(adjoints mlp.Tile, owned []float64, residual int, factor float64) {
	slopes, shift := l.slopes[residual*len(l.inputs):], l.shifts[residual]
	for k, place := range l.places {
		adjoints[place+shift] += factor * slopes[k]
	}
	for k, place := range l.unknowns {
		owned[place] += factor * slopes[len(l.places)+k]
	}
}
