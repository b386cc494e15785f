package estimate

import (
	"math"
	"slices"
	"sort"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/mlp"
)

// A Correction is a calibration with the readings that it draws on. It is a model's last residual block.
type Correction struct {
	Block    CalibratedBlock `json:"block"`
	Stations []StationSeries `json:"stations"` // in order of position
}

// A CalibratedBlock is what a [Calibration] learns.
type CalibratedBlock struct {
	Places    []float64 `json:"places"` // of the road's stations, in the readings' positions
	Interval  float64   `json:"interval"`
	FreeSpeed float64   `json:"free_speed"`
	// Flow and Occupancy are the readings' 95th percentiles, or 0 if they had none.
	Flow      float64 `json:"flow"`
	Occupancy float64 `json:"occupancy"`

	Members [][]float64 `json:"members"` // the parameters of networks whose outputs are averaged
}

// A StationSeries holds a station's speeds, flows and occupancies, each at its own local times.
type StationSeries struct {
	X      float64      `json:"x"`
	T      [3][]float64 `json:"t"`
	Values [3][]float64 `json:"values"`
}

// near returns the mean of a quantity under a triangle that reaches to each side of t, or NaN if
// nothing was read there.
func (s *StationSeries) near(q int, t, reach float64) float64 {
	k := series.Track{Times: s.T[q], Values: s.Values[q]}
	sum, weights := k.Around(t, reach)
	return sum / weights
}

// The block sees the estimate at its point and around it, its place, and two stations to each side.
const (
	nearPoints                  = 8
	nearStations, stationInputs = 4, 14
	CorrectionUnit              = 0.1 // of the free speed
)

func (b *CalibratedBlock) Network() *mlp.Network {
	return mlp.New(1+nearPoints+len(b.Places)+nearStations*stationInputs, []int{32, 32}, 1)
}

// Fixed wave speeds let one day's inputs mean what another's do.
const jamPace, freePace = series.TypicalPace, series.Kmh / 80

func (b *CalibratedBlock) step() float64 { return max(b.Interval, 10) }

func (b *CalibratedBlock) spacing() float64 {
	return (b.Places[len(b.Places)-1] - b.Places[0]) / float64(len(b.Places)-1)
}

// Inputs returns the block's, point after point. The states are the model's there, uncorrected.
func (c *Correction) Inputs(m *Model, points []field.Point, states []series.State) (inputs []float64) {
	dt, dx := c.Block.step(), c.Block.spacing()/2
	offsets := [nearPoints]field.Point{
		{T: -dt}, {T: dt}, {T: -3 * dt}, {T: 3 * dt}, {T: -jamPace * dx, X: -dx}, {T: jamPace * dx, X: dx}, {X: -dx},
		{X: dx},
	}
	var beside []field.Point
	for _, p := range points {
		for _, d := range offsets {
			beside = append(beside, field.Point{T: p.T + d.T, X: min(max(p.X+d.X, m.Road.X[0]), m.Road.X[1])})
		}
	}
	nearby := make([]series.State, len(beside))
	stage{m, m.Road.Architecture.Blocks}.estimate(nearby, beside)
	for i, p := range points {
		inputs = c.appendInputs(inputs, &m.Road, m.Road.Local(p), states[i].Speed, nearby[i*nearPoints:][:nearPoints])
	}
	return inputs
}

// appendInputs appends those of a local point. Each is of order 1, and 0 where it is unknown.
func (c *Correction) appendInputs(dst []float64, r *Road, p field.Point, v float64, nearby []series.State) []float64 {
	b := &c.Block
	add := func(values ...float64) {
		for _, value := range values {
			if math.IsNaN(value) || math.IsInf(value, 0) {
				value = 0
			}
			dst = append(dst, min(max(value, -4), 4))
		}
	}
	add(3*v/b.FreeSpeed - 2)
	for _, s := range nearby {
		add(10 * (s.Speed - v) / b.FreeSpeed)
	}
	spacing := b.spacing()
	for _, x := range b.Places {
		add(3 * max(1-math.Abs(r.X[0]+p.X-x)/spacing, 0))
	}
	step, next := b.step(), sort.Search(len(c.Stations), func(n int) bool { return c.Stations[n].X > p.X })
	for n := next - nearStations/2; n < next+nearStations/2; n++ {
		if n < 0 || n >= len(c.Stations) {
			dst = append(dst, make([]float64, stationInputs)...)
			continue
		}
		s := &c.Stations[n]
		jam, free := p.T+jamPace*(s.X-p.X), p.T+freePace*(s.X-p.X)
		excess := func(t, reach float64) float64 { return 5 * (s.near(0, t, reach) - v) / b.FreeSpeed }
		add(2*math.Exp(-math.Abs(s.X-p.X)/spacing), excess(jam, step), excess(jam-step, step), excess(jam+step, step),
			excess(jam-3*step, 2*step), excess(jam+3*step, 2*step), excess(jam, 10*step), excess(free, 2*step))
		for _, at := range [][2]float64{{jam, step}, {jam, 5 * step}, {free, 2 * step}} {
			add(3*s.near(1, at[0], at[1])/b.Flow-2, 3*s.near(2, at[0], at[1])/b.Occupancy-1)
		}
	}
	return dst
}

// Outputs adds to dst the mean of some members' corrections, in km/h. Inputs are laid point after point.
func (b *CalibratedBlock) Outputs(dst, inputs []float64, members ...[]float64) {
	network := b.Network()
	n, pass := network.Inputs(), network.NewPass()
	in, out := mlp.NewTile(n), mlp.NewTile(1)
	for _, params := range members {
		pass.Load(params)
		for from := 0; from < len(dst); from += mlp.TilePoints {
			count := min(mlp.TilePoints, len(dst)-from)
			for i := range count {
				SetColumn(in, i, inputs[(from+i)*n:][:n])
			}
			pass.Forward(out, in, mlp.Value)
			for i, y := range out.Flat(0, mlp.Value)[:count] {
				dst[from+i] += y * CorrectionUnit * b.FreeSpeed / float64(len(members))
			}
		}
	}
}

func SetColumn(tile mlp.Tile, point int, values []float64) {
	for k, v := range values {
		tile.Flat(k, mlp.Value)[point] = v
	}
}

// apply corrects the speeds. Flows stay, as counts are the surer reading, and densities follow.
func (c *Correction) apply(states []series.State, m *Model, points []field.Point) {
	inputs := c.Inputs(m, points, states)
	changes := make([]float64, len(points))
	c.Block.Outputs(changes, inputs, c.Block.Members...)
	for i := range states {
		s := &states[i]
		corrected := max(s.Speed+changes[i], 0)
		s.Speed, s.Density = corrected, s.Density*min(max((s.Speed+series.Crawl)/(corrected+series.Crawl), 0.5), 2)
	}
}

func (b *CalibratedBlock) WellFormed() bool {
	return len(b.Places) >= 2 && b.FreeSpeed > 0 && len(b.Members) > 0 &&
		every(b.Members, func(params *[]float64) bool { return len(*params) == b.Network().Len() })
}

func (c *Correction) wellFormed() bool {
	return c == nil || c.Block.WellFormed() && every(c.Stations, func(s *StationSeries) bool {
		return slices.EqualFunc(s.T[:], s.Values[:], func(times, values []float64) bool {
			return len(times) == len(values)
		})
	})
}
