package congestion

import (
	"math"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/traffic"
)

// The grid follows the road and its sensors, and never the length of the record. So a
// day's answers are the same in a file of one day and in one of a year.
const (
	finestCell  = 100 // m, about the length of a queue's head, unless the road is short
	cellsPerGap = 8   // the most that two stations' readings can tell apart
	fewestCells = 24  // on any road
	mostCells   = 200 // on a road without stations
	// In free flow the model is evaluated in every stride-th column, and is linear between.
	stride = 4
)

// NewRoad evaluates a model every so many seconds. Delay counts from
// [UsualDelaySpeed], and days are those of UTC. With the readings at hand, use [FromReadings].
func NewRoad(m *traffic.Model, seconds float64) *Road { return sample(m, seconds, nil) }

// FromReadings evaluates a model at the resolution of the readings that it was made
// from, and on their clock. Delay counts from [UsualDelaySpeed].
func FromReadings(m *traffic.Model, set *sensor.Set) *Road {
	const mostly = 0.5 // of the intervals
	isDistrusted := func(u sensor.Reading) bool { return !m.Trusts(u) }
	read, distrusted := map[float64]float64{}, map[float64]float64{}
	for _, u := range set.Readings {
		if !set.Probes {
			read[u.Position]++
		}
		if isDistrusted(u) {
			distrusted[u.Position]++
		}
	}
	var working []float64
	for _, d := range m.Detectors(set) {
		if d.Available*(1-distrusted[d.Position]/read[d.Position]) >= mostly {
			working = append(working, d.Position)
		}
	}
	var stations []float64
	for _, s := range set.Stations {
		stations = append(stations, s.Position)
	}
	r := sample(m, resolution(set, m.Domain().X), stations)
	r.Stations, r.Readings = working, set.Readings
	r.Dated, r.Zone = set.Frame.Clock == sensor.Calendar, set.Frame.Zone
	if len(distrusted) > 0 {
		r.Readings = slices.DeleteFunc(slices.Clone(set.Readings), isDistrusted)
	}
	return r
}

// resolution returns the stations' interval. For probes it is about the time in
// which a cell of the road gets one reading.
func resolution(set *sensor.Set, road law.Interval) float64 {
	if !set.Probes {
		return set.Interval
	}
	covered := 0.0
	for i := 1; i < len(set.Readings); i++ {
		covered += min(set.Readings[i].Time-set.Readings[i-1].Time, longestPause)
	}
	headway := covered * road.Length() / finestCell / float64(len(set.Readings))
	for _, step := range []float64{5, 15, 30} {
		if headway <= step {
			return step
		}
	}
	return minute
}

func sample(m *traffic.Model, step float64, stations []float64) *Road {
	const usualWaveSpeed = 18
	domain, diagram := m.Domain(), m.Diagram()
	r := &Road{
		Interval: min(max(step, 1), domain.T.Length()/2), Until: domain.T.Max,
		FreeSpeed: diagram.FreeSpeed, QueueSpeed: m.QueueSpeed(),
		DelaySpeed: UsualDelaySpeed, WaveSpeed: diagram.WaveSpeed,
	}
	if math.IsNaN(r.WaveSpeed) {
		r.WaveSpeed = usualWaveSpeed
	}
	t := rowTimes(m, r.Interval)
	x, coarse := columnPositions(domain.X, stations)
	r.Speed = field.New(t, x)
	if m.HasDensity() {
		r.Density, r.Flow = field.New(t, x), field.New(t, x)
	}
	if m.HasBand() {
		r.High = field.New(t, x)
	}
	if sections := m.Sections(); len(sections) > 1 {
		r.Spacing = domain.X.Length() / float64(len(sections)-1)
		r.FreeSpeeds = freeSpeeds(x, sections, r.FreeSpeed)
	}
	const batch = 512 // rows, which bounds the working memory
	for from := 0; from < len(t); from += batch {
		r.evaluate(m, span{from, min(from+batch, len(t))}, coarse)
	}
	return r
}

// rowTimes returns the centres of the intervals that the model covers, and one at each edge of a gap.
func rowTimes(m *traffic.Model, step float64) []float64 {
	d := m.Domain()
	at := func(i int) float64 { return d.T.Min + (float64(i)+0.5)*step }
	covered := func(i int) bool { return m.Covers(field.Point{T: at(i), X: d.X.Min}) }
	var times []float64
	for i := 0; at(i) < d.T.Max; i++ {
		if covered(i-1) || covered(i) || covered(i+1) {
			times = append(times, at(i))
		}
	}
	return times
}

// columnPositions divides each gap between stations evenly. The coarse columns
// are the stations, the ends and every stride-th between them.
func columnPositions(road law.Interval, stations []float64) (x []float64, coarse []int) {
	const least = 1 // m between two edges
	edges := []float64{road.Min}
	for _, s := range stations {
		if edges[len(edges)-1]+least < s && s < road.Max-least {
			edges = append(edges, s)
		}
	}
	edges = append(edges, road.Max)
	most := float64(cellsPerGap)
	if stations == nil {
		most = mostCells
	}
	for k := 1; k < len(edges); k++ {
		gap := edges[k] - edges[k-1]
		cells := int(math.Ceil(max(min(gap/finestCell, most), fewestCells*gap/road.Length())))
		for j, position := range field.Nodes(edges[k-1], edges[k], cells+1)[:cells] {
			if j%stride == 0 {
				coarse = append(coarse, len(x))
			}
			x = append(x, position)
		}
	}
	return append(x, road.Max), append(coarse, len(x))
}

// freeSpeeds returns that of each position's section, or the road's where that has none.
func freeSpeeds(x []float64, sections []traffic.Section, ofRoad float64) []float64 {
	speeds, n := make([]float64, len(x)), 0
	for j := range x {
		for n < len(sections)-1 && x[j] > sections[n].To {
			n++
		}
		speeds[j] = sections[n].FreeSpeed
		if math.IsNaN(speeds[j]) {
			speeds[j] = ofRoad
		}
	}
	return speeds
}

// A node is a row and a column of the grid.
type node struct{ row, column int }

// evaluate fills some rows: first their coarse columns, then what lies between.
func (r *Road) evaluate(m *traffic.Model, rows span, coarse []int) {
	var nodes []node
	for i := rows.from; i < rows.to; i++ {
		for _, j := range coarse {
			nodes = append(nodes, node{i, j})
		}
	}
	r.predict(m, nodes)

	nodes = nodes[:0]
	for i := rows.from; i < rows.to; i++ {
		for k := 1; k < len(coarse); k++ {
			left, right := coarse[k-1], coarse[k]
			if r.flowsFreely(i, left) && r.flowsFreely(i, right) {
				r.interpolate(i, left, right)
				continue
			}
			for j := left + 1; j < right; j++ {
				nodes = append(nodes, node{i, j})
			}
		}
	}
	r.predict(m, nodes)
}

func (r *Road) flowsFreely(row, column int) bool {
	return r.Speed.At(row, column) >= recovery*r.queueSpeed(column)
}

func (r *Road) predict(m *traffic.Model, nodes []node) {
	points := make([]field.Point, len(nodes))
	for k, n := range nodes {
		points[k] = field.Point{T: r.Speed.T[n.row], X: r.Speed.X[n.column]}
	}
	states := make([]traffic.State, len(nodes))
	low, high := make([]float64, len(nodes)), make([]float64, len(nodes))
	m.PredictWithBand(states, low, high, points)
	for k, n := range nodes {
		r.Speed.Set(n.row, n.column, states[k].Speed)
		if r.Flow != nil {
			r.Density.Set(n.row, n.column, states[k].Density)
			r.Flow.Set(n.row, n.column, states[k].Flow)
		}
		if r.High != nil {
			r.High.Set(n.row, n.column, high[k])
		}
	}
}

func (r *Road) interpolate(row, left, right int) {
	x := r.Speed.X
	for _, f := range [...]*field.Field{r.Speed, r.Density, r.Flow, r.High} {
		if f == nil {
			continue
		}
		u := f.Row(row)
		for j := left + 1; j < right; j++ {
			u[j] = u[left] + (u[right]-u[left])*(x[j]-x[left])/(x[right]-x[left])
		}
	}
}
