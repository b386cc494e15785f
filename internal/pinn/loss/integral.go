package loss

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/dual"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/stack"
)

// sourceIntegral is the table of ∫σ dξ from the left end, for one variable. A nil one is zero.
//
// A lagged one is taken from the model, and linearised about it. For a source a·w that is exact.
// Under periodic inputs the source's mean over x moves the mean state, and the table has the rest.
type sourceIntegral struct {
	// source returns σ, with its derivative in w in E1 and, unless p is nil, that in p's shift in E2.
	source       func(w float64, at field.Point, p *fittedParam) dual.Number
	times, edges []float64
	lagged       bool

	// Each has the value, then its derivative in each fitted parameter at shifts.
	tables []*field.Field
	gains  [][]float64 // of the mean state since the first time, under periodic inputs
	fitted []*fittedParam
	shifts []float64

	// The integral changes by about rate times the change of the stack's output from outputs.
	outputs *field.Field
	rate    float64
}

// newFixedIntegral tabulates the source of the variable k at w = 0.
func newFixedIntegral(e *equation, k int, depends dependence) *sourceIntegral {
	m := &sourceIntegral{source: func(_ float64, at field.Point, _ *fittedParam) dual.Number {
		w := e.workFor(nil)
		e.sourcesAtOrigin(w.vector(outVector), at, w)
		return w.vector(outVector)[k]
	}}
	if depends.time {
		m.tabulate(e, 256, 1024)
	} else {
		m.tabulate(e, 1, 4096)
	}
	return m
}

// newLaggedIntegral is that of one equation.
func newLaggedIntegral(e *equation, depends dependence) *sourceIntegral {
	m := &sourceIntegral{source: e.sourceAt, fitted: e.fitted, lagged: depends.state}
	switch {
	case m.lagged && depends.time:
		m.tabulate(e, 128, 256)
	case m.lagged:
		m.tabulate(e, 64, 256)
	case depends.time:
		m.tabulate(e, 512, 1024)
	default:
		m.tabulate(e, 1, 4096)
	}
	return m
}

func (m *sourceIntegral) tabulate(e *equation, steps, cells int) {
	m.times, m.edges = e.sourceGrid(steps, cells)
	m.outputs, m.shifts = field.New(m.times, m.edges), make([]float64, len(m.fitted))
	for range 1 + len(m.fitted) {
		m.tables = append(m.tables, field.New(m.times, m.edges))
		if e.meanState != nil {
			m.gains = append(m.gains, make([]float64, len(m.times)))
		}
	}
	m.integrate(0)
}

// integrate renews the tables from outputs, given the mean state at the first time.
func (m *sourceIntegral) integrate(meanState float64) {
	for k, p := range m.fitted {
		m.shifts[k] = p.value
	}
	m.rate = 0
	means := make([]float64, len(m.tables)) // of the source over x, at the time before
	for i, t := range m.times {
		halfStep := (t - m.times[max(i-1, 0)]) / 2
		for k := range m.tables {
			var rate float64
			if m.gains == nil {
				_, rate = m.integrateRow(i, k, meanState)
			} else {
				means[k], rate = m.integratePeriodicRow(i, k, meanState, means[k], halfStep)
			}
			if k == 0 {
				m.rate += halfStep * rate
			}
		}
	}
}

// integratePeriodicRow also moves the mean state, by the trapezoid rule, which is stable for any decay.
func (m *sourceIntegral) integratePeriodicRow(i, k int, meanState, before, halfStep float64) (mean, rate float64) {
	const newtonSteps = 2
	gains := m.gains[k]
	last := gains[max(i-1, 0)]
	gains[i] = last
	mean, rate = m.integrateRow(i, k, meanState)
	for range newtonSteps {
		gains[i] -= (gains[i] - last - halfStep*(before+mean)) / max(1-halfStep*rate, 0.5)
		mean, rate = m.integrateRow(i, k, meanState)
	}
	for j, x := range m.edges {
		m.tables[k].Row(i)[j] -= mean * (x + 1)
	}
	return mean, rate
}

// integrateRow fills row i of table k by the midpoint rule. It returns the mean over
// x of what it integrated, and that of the source's derivative in the state.
func (m *sourceIntegral) integrateRow(i, k int, meanState float64) (mean, rate float64) {
	outputs, sums := m.outputs.Row(i), m.tables[k].Row(i)
	var ofGain float64
	if m.gains != nil {
		meanState, ofGain = meanState+m.gains[0][i], m.gains[k][i]
	}
	var p *fittedParam
	if k > 0 {
		p = m.fitted[k-1]
	}
	sums[0] = 0
	for j, x := range m.edges[1:] {
		width := x - m.edges[j]
		source := m.source((outputs[j+1]-outputs[j])/width+meanState, field.Point{T: m.times[i], X: x - width/2}, p)
		if k > 0 {
			source.Real = source.E2 + source.E1*ofGain
		}
		sums[j+1] = sums[j] + width*source.Real
		rate += width * source.E1
	}
	return sums[len(sums)-1] / network.Side.Length(), rate / network.Side.Length()
}

// gridPlace is where a point lies among the rows and columns of a sourceIntegral.
type gridPlace struct {
	row, column int
	later, past float64 // the shares of the way to the next
}

// locate returns the piece between rising knots that is nearest to v, and how far along it v lies.
func locate(knots []float64, v float64) (piece int, share float64) {
	i, _ := slices.BinarySearch(knots, v)
	i = min(max(i, 1), len(knots)-1) - 1
	return i, (v - knots[i]) / (knots[i+1] - knots[i])
}

func between(pair []float64, share float64) float64 { return pair[0] + share*(pair[1]-pair[0]) }

func (m *sourceIntegral) locate(at field.Point) (p gridPlace) {
	p.row, p.later = locate(m.times, at.T)
	p.column, p.past = locate(m.edges, at.X)
	return p
}

func (p gridPlace) read(f *field.Field) float64 {
	early, late := between(f.Row(p.row)[p.column:], p.past), between(f.Row(p.row + 1)[p.column:], p.past)
	return early + p.later*(late-early)
}

// linearised returns the value that read gives for table 0, moved to the present
// parameters by their derivatives. It is a plain number if the sample is nil.
func (m *sourceIntegral) linearised(s *stack.Sample, read func(table int) float64) dual.Number {
	sum := dual.Const(read(0))
	for k, p := range m.fitted {
		shift := dual.Const(p.value)
		if s != nil {
			shift = p.in(s)
		}
		sum = dual.Add(sum, dual.Scale(read(1+k), dual.Shift(-m.shifts[k], shift)))
	}
	return sum
}

// valueIn returns the integral at a point where the stack has the given output.
func (m *sourceIntegral) valueIn(s *stack.Sample, output dual.Number, at field.Point) dual.Number {
	p := m.locate(at)
	value := m.linearised(s, func(table int) float64 { return p.read(m.tables[table]) })
	if m.rate == 0 {
		return value
	}
	return dual.Add(value, dual.Scale(m.rate, dual.Shift(-p.read(m.outputs), output)))
}

// alongTrack returns the integral at a point, or for a table above 0 its derivative in a fitted parameter.
func (m *sourceIntegral) alongTrack(table int, at field.Point) float64 {
	if m == nil {
		return 0
	}
	p := m.locate(at)
	if table > 0 {
		return p.read(m.tables[table])
	}
	return m.linearised(nil, func(table int) float64 { return p.read(m.tables[table]) }).Real
}

func (m *sourceIntegral) movesMean() bool { return m != nil && m.gains != nil }

// gainIn returns how far the mean state has risen by a time.
func (m *sourceIntegral) gainIn(s *stack.Sample, time float64) dual.Number {
	row, later := locate(m.times, time)
	return m.linearised(s, func(table int) float64 { return between(m.gains[table][row:], later) })
}

// gain returns nil unless the mean state moves.
func (m *sourceIntegral) gain() *network.Gain {
	if !m.movesMean() || floats.Norm(m.gains[0], 1) == 0 {
		return nil
	}
	return &network.Gain{Times: slices.Clone(m.times), Values: slices.Clone(m.gains[0])}
}
