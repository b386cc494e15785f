package pinn

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
)

// Verdict judges a model without the truth.
type Verdict struct {
	// Misfit is the root mean square error at the readings and the initial state
	// that trained the model, and HeldBackMisfit that at the HeldBack readings which
	// did not. Both are in the state's units, and NaN if there is nothing to compare.
	Misfit, HeldBackMisfit float64
	HeldBack               int

	// MassBalance is the largest change in ∫u dx that the flow through the ends
	// does not explain, as a share of the data's range times the domain's length.
	MassBalance float64
	// Residual is the last stage's residual in its form, in scaled units, with
	// only the equation's own viscosity.
	Residual *field.Field

	// Warnings say why the model may be wrong. Notes tell of input that had no effect.
	Warnings, Notes []string
}

// The grid on which a model is judged.
const (
	verdictTimes = 101
	verdictCells = 256
)

// measures are a model's faults, in scaled units in which the data span 1.
type measures struct {
	misfit, heldBackMisfit float64 // root mean squares
	meanMisfit             float64
	massBalance            float64
	meanResidual           float64
	excess                 float64 // how far the states pass the data's range, bar the worst hundredth
	residual               *field.Field
}

func (o *objective) measure(params []float64) measures {
	span := 1.0
	if o.settings.Form == Potential {
		span = 2
	}
	states, limits := o.scaledStates(params), o.limits()
	misfits := func(samples []sample) (rms, mean float64) {
		if len(samples) == 0 {
			return math.NaN(), math.NaN()
		}
		misses := states.at(pointsOf(samples))
		for i, s := range samples {
			if limits != nil && o.settings.Clip {
				misses[i] = o.frame.scale(clamp(o.frame.unscale(misses[i]), *limits))
			}
			misses[i] = (misses[i] - s.w) / span
		}
		n := float64(len(misses))
		return floats.Norm(misses, 2) / math.Sqrt(n), floats.Norm(misses, 1) / n
	}
	const mostSamples = 1 << 16
	known := append([]sample(nil), thin(o.data.readings, mostSamples)...)
	if o.data.initial != nil {
		for _, x := range field.Centres(side.Min, side.Max, 1000) {
			known = append(known, sample{field.Point{T: side.Min, X: x}, o.data.initial(x)})
		}
	}
	var m measures
	m.misfit, m.meanMisfit = misfits(known)
	m.heldBackMisfit, _ = misfits(thin(o.data.heldBack, mostSamples))

	grid := field.New(field.Nodes(side.Min, side.Max, verdictTimes), field.Centres(side.Min, side.Max, verdictCells))
	points := grid.Points()
	states.into(grid.U, points)
	m.massBalance = o.massDefect(grid, states) / (span * side.Length())
	excesses := make([]float64, len(grid.U))
	for i, w := range grid.U {
		excesses[i] = math.Abs(w-clamp(w, o.data.states)) / span
	}
	floats.Argsort(excesses, make([]int, len(excesses)))
	m.excess = stat.Quantile(0.99, stat.Empirical, excesses, nil)

	d := o.problem.Domain
	m.residual = field.New(field.Nodes(d.T.Min, d.T.Max, verdictTimes), field.Centres(d.X.Min, d.X.Max, verdictCells))
	o.residuals(params).into(m.residual.U, points)
	m.meanResidual = floats.Norm(m.residual.U, 1) / float64(len(points)) / span
	return m
}

// massDefect returns the largest scaled mass that the model gains or loses
// unaccounted for, from the first of the grid's times to any other.
func (o *objective) massDefect(grid *field.Field, states evaluation) float64 {
	const parts, h = 4, 1e-4 // of each time step; of the difference that gives w_x
	inflow := make([]float64, parts*(len(grid.T)-1))
	if !o.problem.Domain.Periodic {
		times := field.Centres(side.Min, side.Max, len(inflow))
		ends := field.New(times, []float64{side.Min, side.Min + h, side.Max - h, side.Max})
		states.into(ends.U, ends.Points())
		g, viscosity := o.equation.flux, o.problem.Viscosity*o.frame.viscosity()
		for i := range inflow {
			w := ends.Row(i)
			inflow[i] = g.at(w[0]).Real - g.at(w[3]).Real + viscosity*(w[3]-w[2]-w[1]+w[0])/h
		}
	}
	mass := func(i int) float64 { return side.Length() * stat.Mean(grid.Row(i), nil) }
	expected, worst := mass(0), 0.0
	for i := 1; i < len(grid.T); i++ {
		expected += (grid.T[i] - grid.T[i-1]) * stat.Mean(inflow[parts*(i-1):parts*i], nil)
		worst = max(worst, math.Abs(mass(i)-expected))
	}
	return worst
}

// converged reports whether more training would gain little.
func (o *objective) converged(params []float64) bool {
	m := o.measure(params)
	return m.meanResidual < knob("cr", 0) && !(m.meanMisfit > 0.003)
}

func (o *objective) judge(params []float64) Verdict {
	m, span := o.measure(params), o.frame.Unit
	if o.settings.Form == Potential {
		span *= 2
	}
	v := Verdict{
		Misfit: m.misfit * span, HeldBackMisfit: m.heldBackMisfit * span, HeldBack: len(o.data.heldBack),
		MassBalance: m.massBalance, Residual: m.residual,
	}
	warn := func(fault bool, format string, args ...any) {
		if fault {
			v.Warnings = append(v.Warnings, fmt.Sprintf(format, args...))
		}
	}
	const remedy = "check the law and its units, or train for more steps"
	warn(m.meanMisfit > 0.05, "poor fit: the model misses the data by %.0f %% of their range on average; %s", 100*m.meanMisfit, remedy)
	warn(m.heldBackMisfit > max(0.1, 2*m.misfit), "poor fit: the model misses the held-back readings by %.0f %% of the data's range, and the others by %.0f %%; it needs more readings",
		100*m.heldBackMisfit, 100*m.misfit)
	warn(!(m.massBalance <= 0.02), "poor fit: the mass balance is off by %.1f %%; %s", 100*m.massBalance, remedy)
	warn(m.excess > 0.05, "the network leaves the data's range %v by %.0f %% of it; trust it less there", roundedInterval(o.states), 100*m.excess)
	v.Warnings = append(v.Warnings, o.undetermined(m.misfit*span)...)
	if o.data.outside > 0 {
		v.Notes = append(v.Notes, fmt.Sprintf("%d readings lie outside the domain and were left out", o.data.outside))
	}
	if knob("debug", 0) > 0 {
		v.Notes = append(v.Notes, fmt.Sprintf("mis=%.4f res=%.5f mass=%.4f exc=%.3f", m.meanMisfit, m.meanResidual, m.massBalance, m.excess))
	}
	v.Notes = append(v.Notes, o.idleEnds(params)...)
	return v
}

func roundedInterval(i law.Interval) string { return fmt.Sprintf("[%.4g, %.4g]", i.Min, i.Max) }

// idleEnds tells of each prescribed end that differs from the solution, where
// the waves only ever leave.
func (o *objective) idleEnds(params []float64) (notes []string) {
	states, g := o.scaledStates(params), o.equation.flux
	speeds := waveSpeeds(g.function(), o.data.states)
	for _, e := range o.data.ends {
		leaving, differing := 0, 0
		for i, w := range states.at(e.inside()) {
			if e.at*g.at(w).E1 > 0.1*speeds.Length() {
				leaving++
			}
			if math.Abs(e.prescribed(e.knots[i])-w) > 0.05*o.data.states.Length() {
				differing++
			}
		}
		if e.dirichlet || leaving < endKnots*99/100 || differing < endKnots/10 {
			continue
		}
		name, span := "left", law.Interval{Min: math.Inf(1), Max: math.Inf(-1)}
		if e.at > 0 {
			name = "right"
		}
		for _, t := range e.knots {
			u := o.frame.unscale(e.prescribed(t))
			span = law.Interval{Min: min(span.Min, u), Max: max(span.Max, u)}
		}
		value := roundedInterval(span)
		if span.Length() == 0 {
			value = fmt.Sprintf("%.4g", span.Min)
		}
		notes = append(notes, fmt.Sprintf("the %s state %s had no effect: waves only leave through that end", name, value))
	}
	return notes
}
