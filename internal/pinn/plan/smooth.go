package plan

import (
	"context"
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

// Viscous reports whether viscosity is fitted, or keeps every front wider than about a thousandth
// of the domain: the shocks, the jumps that only diffusion widens, and the layers where waves
// run into a prescribed end.
func (s *Survey) Viscous() bool {
	const (
		mostPeclet = 4000
		slowest    = 4e-3 // crossings, for a jump that no wave steepens
	)
	steepening := max(s.Speeds.Length(), slowest/s.Scaling.SpeedFactor())
	for _, e := range s.Ends() {
		if e.Known() && e.Kind != law.Open && e.Kind != law.GivenGradient {
			steepening = max(steepening, -e.Inward*s.Speeds.Min, -e.Inward*s.Speeds.Max)
		}
	}
	return s.FitsViscosity() || steepening*s.Domain.X.Length() <= mostPeclet*s.Viscosity
}

// Continuous reports whether no condition jumps, within itself or at a corner.
func (s *Survey) Continuous() bool { return len(s.Jumps(network.Hair)) == 0 }

// LawBreaks reports whether the law is known to jump or bend somewhere.
func (s *Survey) LawBreaks() bool {
	breaks := s.Structure().All()
	return len(breaks.T)+len(breaks.X) > 0
}

// StaysSmooth reports whether the conditions fix a solution in which no shock forms. The second
// differences of such a solution fall as its cells are halved, and those at a shock do not.
func (s *Survey) StaysSmooth(ctx context.Context) bool {
	const (
		falling    = 0.6 // between the half of a corner and the whole of a shock
		negligible = 1e-4
	)
	if len(s.Initial) == 0 || !s.Continuous() || s.dependsOnUnknownEnd() {
		return false
	}
	if len(s.Fit) > 0 {
		return s.linearWhateverFits()
	}
	if s.pilot == nil {
		return false
	}
	coarse := s.pilot.roughness(s.Scaling.Units)
	if coarse < negligible {
		return true
	}
	finer := s.runPilot(ctx, 2*pilotCells)
	return finer != nil && finer.roughness(s.Scaling.Units) < falling*coarse
}

// dependsOnUnknownEnd reports whether waves can bring in what only the readings tell.
func (s *Survey) dependsOnUnknownEnd() bool {
	for _, e := range s.Ends() {
		if !e.Known() && len(s.Readings) > 0 && max(e.Inward*s.Speeds.Min, e.Inward*s.Speeds.Max) > 0 {
			return true
		}
	}
	return false
}

// linearWhateverFits reports whether the wave speeds are the same for all states, at the first
// guesses and at other values of the fitted parameters.
func (s *Survey) linearWhateverFits() bool {
	others := map[string]float64{}
	for _, param := range s.Parameters() {
		if slices.Contains(s.Fit, param.Name) {
			others[param.Name] = math.Phi*math.Abs(param.Value) + 1
		}
	}
	t, x := s.Domain.T.Min, s.Domain.X.Min+s.Domain.X.Length()/2
	first, speeds := make([]float64, len(s.mean)), make([]float64, len(s.mean))
	for _, values := range []map[string]float64{nil, others} {
		e := s.With(values).Evaluator()
		if e.Speeds(first, s.mean, t, x) != nil {
			return false
		}
		for _, at := range s.statesMet() {
			if e.Speeds(speeds, at.u, t, x) != nil || !slices.Equal(speeds, first) {
				return false
			}
		}
	}
	return true
}

// Widening returns how much to widen a network's first layer, so that it starts with about as many
// turns as the initial state has. Turns far smaller than the whole problem's range do not count.
func (s *Survey) Widening(whole *Survey) (widest float64) {
	const perTurn, most, slight = 1.2, 40, 0.1
	if s.Scaling.Steady != nil {
		return 0
	}
	for k, c := range s.Initial.Ordered(s.Law) {
		variation, values := 0.0, empty
		before := c.At(s.Domain.X.Min)
		for _, x := range scan(nil, s.Domain.X, 1025) {
			w := c.At(x)
			variation += math.Abs(w - before)
			before, values = w, including(values, w)
		}
		widest = max(widest, perTurn*variation/max(values.Length(), slight*whole.Ranges[k]))
	}
	return min(widest, most)
}

// Reflects reports whether waves have time to come back from an end, or around a periodic domain.
func (s *Survey) Reflects() bool {
	const fromMiddle = 0.4 // crossings
	closed := slices.ContainsFunc(s.Ends(), func(e system.Side) bool { return e.Known() && e.Kind != law.Open })
	return (closed || s.Domain.Periodic) && s.Crossings() > fromMiddle
}
