package pinn

import (
	"cmp"
	"math"
	"slices"

	"golang.org/x/exp/stats"
	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// systemScaling is how a model gets a system's components from its potentials. The conserved
// variable k is Centres[k] + Units[k]·∂N_k/∂ξ, and the first also has any Hollow added.
type systemScaling struct {
	Law        string             `json:"law"` // built in; if empty, the components are the conserved variables
	Components []system.Component `json:"components"`
	Centres    []float64          `json:"centres"`
	Units      []float64          `json:"units"`
	// Floor is that of [system.Singular].
	Floor float64 `json:"floor"`
	// Hollow is the depth that still water has over a bed, less a constant, at scaled positions.
	// The network then needs to learn no bed.
	Hollow *law.Sampled `json:"hollow,omitempty"`
}

func (s *systemScaling) hollow(x float64) float64 {
	if s.Hollow == nil {
		return 0
	}
	return s.Hollow.At(x)
}

// conserved stores the variables that the potentials' slopes stand for at a scaled position.
func (s *systemScaling) conserved(u []dual.Number, slope func(k int) dual.Number, x float64) {
	for k := range u {
		u[k] = dual.Shift(s.Centres[k], dual.Scale(s.Units[k], slope(k)))
	}
	u[0].Real += s.hollow(x)
}

// systemFrame is the scaling of a problem, with what its data tell of the states.
type systemFrame struct {
	frame // for its domain
	systemScaling
	law system.Law // with the floor

	typical []stateAt    // the states that the data give, or suggest
	speeds  law.Interval // over them, scaled
	ranges  []float64    // of each component
}

// stateAt is a conserved state at a scaled point.
type stateAt struct {
	field.Point
	u []float64
}

// systemSample is a reading at a scaled point.
type systemSample struct {
	field.Point
	component int
	value     float64
}

// samples returns the readings in an order that does not depend on the caller's.
func (f frame) samples(p SystemProblem) []systemSample {
	samples := make([]systemSample, len(p.Readings))
	for i, r := range p.Readings {
		k, _ := system.Index(p.Law, r.Component) // The problem is valid.
		samples[i] = systemSample{f.point(r.T, r.X), k, r.Value}
	}
	slices.SortFunc(samples, func(a, b systemSample) int {
		return cmp.Or(cmp.Compare(a.component, b.component), byPosition(sample{a.Point, a.value}, sample{b.Point, b.value}))
	})
	return samples
}

// newSystemFrame takes a valid problem.
func newSystemFrame(p SystemProblem) *systemFrame {
	f := &systemFrame{frame: frame{Domain: p.Domain, Unit: 1}, law: p.Law}
	f.Law, f.Components = system.Name(p.Law), p.Law.Components()
	f.findHollow(p)
	f.findTypical(p)
	if singular, ok := p.Law.(system.Singular); ok {
		least, most := math.Inf(1), 0.0
		for _, s := range f.typical {
			least, most = min(least, s.u[0]), max(most, s.u[0])
		}
		f.Floor = min(max(least/4, 0.01*most), 0.05*most)
		f.law = singular.WithFloor(f.Floor)
	}
	f.findUnits()
	return f
}

// bedNodes returns the scaled positions at which a bed is tabulated.
func (f *systemFrame) bedNodes(p SystemProblem) []float64 {
	nodes := slices.Concat(field.Nodes(side.Min, side.Max, 2049), scaledPlaces(p.Breaks(), p.Domain.X))
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// findHollow follows the bed wherever it starts under water, or everywhere if that is not known.
func (f *systemFrame) findHollow(p SystemProblem) {
	water, ok := p.Law.(system.ShallowWater)
	if !ok || water.Bed == nil {
		return
	}
	nodes := f.bedNodes(p)
	depths := make([]float64, len(nodes))
	for i := 1; i < len(nodes); i++ {
		from, to := fromSide(nodes[i-1], p.Domain.X), fromSide(nodes[i], p.Domain.X)
		change := water.Elevation(from) - water.Elevation(to)
		if h := p.Initial["h"]; h != nil && min(h.At(from), h.At(to)) == 0 { // dry, or a shore
			change = clamp(h.At(to)-h.At(from), law.Interval{Min: min(change, 0), Max: max(change, 0)})
		}
		depths[i] = depths[i-1] + change
	}
	f.Hollow = &law.Sampled{Knots: nodes, Values: depths}
}

// findTypical takes the initial state, and each given end or reading with the other components at their means.
func (f *systemFrame) findTypical(p SystemProblem) {
	const count = 257
	m, e := len(f.Components), p.Evaluator()
	var given []stateAt // of components, some NaN
	along := func(state system.State, span law.Interval, point func(s float64) field.Point) {
		if len(state) == 0 {
			return
		}
		for _, s := range field.Nodes(side.Min, side.Max, count) {
			w := make([]float64, m)
			state.Ordered(p.Law).At(w, fromSide(s, span))
			given = append(given, stateAt{point(s), w})
		}
	}
	along(p.Initial, p.Domain.X, func(x float64) field.Point { return field.Point{T: side.Min, X: x} })
	for _, end := range p.Ends() {
		along(end.State, p.Domain.T, func(t float64) field.Point { return field.Point{T: t, X: -end.Inward} })
	}
	for _, r := range thin(f.samples(p), 4*count) {
		w := slices.Repeat([]float64{math.NaN()}, m)
		w[r.component] = r.value
		given = append(given, stateAt{r.Point, w})
	}
	for k, c := range f.Components {
		var known []float64
		for _, s := range given {
			if !math.IsNaN(s.u[k]) {
				known = append(known, s.u[k])
			}
		}
		usual := guessComponent(p.Law, k)
		if len(known) > 0 && (!c.Positive || stats.Mean(known) > 0) {
			usual = stats.Mean(known)
		}
		for _, s := range given {
			if math.IsNaN(s.u[k]) {
				s.u[k] = usual
			} else if c.Positive {
				s.u[k] = max(s.u[k], 0)
			}
		}
	}
	for _, s := range given {
		e.Conserved(s.u, s.u)
	}
	f.typical = given
}

// guessComponent returns a valid value for a component of which nothing is known.
func guessComponent(l system.Law, k int) float64 {
	switch {
	case system.Name(l) == "arz":
		return l.Params()[1-k].Value / 2
	case l.Components()[k].Positive:
		return 1
	}
	return 0
}

// findUnits scales each variable by its range, or by the change that the waves of the others bring it.
func (f *systemFrame) findUnits() {
	m, e := len(f.Components), system.NewEvaluator(f.law)
	lows, highs, middle := slices.Repeat([]float64{math.Inf(1)}, m), slices.Repeat([]float64{math.Inf(-1)}, m), make([]float64, m)
	speeds := make([]float64, m)
	f.speeds = law.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
	for _, s := range f.typical {
		t, x := f.place(s.Point)
		// A reading may lie, with the others' means, where the law is not hyperbolic.
		if e.Speeds(speeds, s.u, t, x) == nil && s.u[0] >= f.Floor || f.Floor == 0 {
			f.speeds = law.Interval{Min: min(f.speeds.Min, speeds[0]*f.speed()), Max: max(f.speeds.Max, speeds[m-1]*f.speed())}
		}
		floats.AddScaled(middle, 1/float64(len(f.typical)), s.u)
		for k, u := range s.u {
			if k == 0 {
				u -= f.hollow(s.X)
			}
			lows[k], highs[k] = min(lows[k], u), max(highs[k], u)
		}
	}
	if !(f.speeds.Length() >= 0) {
		f.speeds = law.Interval{}
	}
	f.Centres, f.Units = make([]float64, m), make([]float64, m)
	for k := range m {
		// What varies by less than the table of a bed can tell is constant.
		if f.Centres[k], f.Units[k] = (lows[k]+highs[k])/2, (highs[k]-lows[k])/2; f.Units[k] < 1e-6*math.Abs(middle[k]) {
			f.Units[k] = 0
		}
	}
	for k := 0; k < m && floats.Max(f.Units) == 0; k++ {
		f.Units[k] = math.Abs(middle[k]) / 10
	}
	jacobian, coupled := make([]float64, m*m), 1/cmp.Or(topSpeed(f.speeds)/f.speed(), 1/f.speed())
	t, x := f.place(field.Point{})
	e.Jacobian(jacobian, f.law.Flux, middle, t, x)
	for range m - 1 {
		for i, a := range jacobian {
			if k, j := i/m, i%m; k != j && numeric.Finite(a) {
				f.Units[k] = max(f.Units[k], 0.5*coupled*math.Abs(a)*f.Units[j])
			}
		}
	}
	for k := range m {
		f.Units[k] = cmp.Or(f.Units[k], math.Abs(middle[k])/10, floats.Max(f.Units), 1)
	}
	e.Jacobian(jacobian, func(w, u []dual.Number, _, _ dual.Number, params []dual.Number) { f.law.Primitive(w, u, params) }, middle, t, x)
	f.ranges = make([]float64, m)
	for i, a := range jacobian {
		f.ranges[i/m] = max(f.ranges[i/m], 2*math.Abs(a)*f.Units[i%m])
	}
}

// scaled returns the potentials' slopes for components at a scaled position.
func (f *systemFrame) scaled(e *system.Evaluator, w []float64, x float64) []float64 {
	slopes := make([]float64, len(w))
	e.Conserved(slopes, w)
	slopes[0] -= f.hollow(x)
	floats.Sub(slopes, f.Centres)
	floats.Div(slopes, f.Units)
	return slopes
}
