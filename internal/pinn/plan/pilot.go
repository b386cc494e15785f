package plan

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

const pilotCells = 256

// pilot is a solution on a coarse grid.
type pilot struct {
	variables []*field.Field // the conserved ones
}

// runPilot returns nil if finite volumes fail, or would take long even on a few cells. With no
// initial state, it starts from the data's mean.
func (s *Survey) runPilot(ctx context.Context, cells int) *pilot {
	const (
		mostCrossings = 60 // on the full number of cells, which takes under a second
		fewestCells   = 32
		rowsEach      = 16 // crossing
	)
	crossings := s.Crossings()
	if crossings > mostCrossings {
		cells = int(float64(cells) * math.Sqrt(mostCrossings/crossings))
	}
	if cells < fewestCells {
		return nil
	}
	p, e := s.Problem, s.Evaluator()
	if len(p.Initial) == 0 {
		w := make([]float64, len(s.mean))
		e.Primitive(w, s.mean)
		p.Initial = system.State{}
		for k, name := range system.Names(p.Law) {
			p.Initial[name] = law.Constant(w[k])
		}
	}
	settings := godunov.DefaultSettings()
	settings.Cells, settings.Order = cells, 2
	settings.Times = min(max(int(rowsEach*crossings), 256), 2048) + 1
	solution, err := godunov.SolveSystem(ctx, p, settings, nil)
	if err != nil {
		return nil
	}

	result, u := &pilot{solution.Fields}, make([]float64, len(s.mean))
	for i := range solution.Fields[0].U {
		for k, f := range solution.Fields {
			u[k] = f.U[i]
		}
		e.Conserved(u, u)
		for k, f := range solution.Fields {
			f.U[i] = u[k]
		}
	}
	return result
}

// at stores the state of cell j at time i in u, and returns that.
func (p *pilot) at(u []float64, i, j int) []float64 {
	for k, f := range p.variables {
		u[k] = f.At(i, j)
	}
	return u
}

// roughness returns the largest second difference between cells, in the given units.
func (p *pilot) roughness(units []float64) (largest float64) {
	for k, f := range p.variables {
		for i := range f.T {
			row := f.Row(i)
			for j := 2; j < len(row); j++ {
				largest = max(largest, math.Abs(row[j]-2*row[j-1]+row[j-2])/units[k])
			}
		}
	}
	return largest
}

// departure returns the middle of variable k's distances from a state over scaled positions, and
// how far they usually get from that. A narrow spike sets neither.
func (p *pilot) departure(k int, from law.Sampled) (centre, size float64) {
	const usual = 2.5 // times the root mean square
	f := p.variables[k]
	departures := slices.Clone(f.U)
	places := field.Centres(-1, 1, len(f.X))
	for i := range departures {
		departures[i] -= from.At(places[i%len(places)])
	}
	centre = stat.Mean(departures, nil)
	floats.AddConst(-centre, departures)
	return centre, min(floats.Norm(departures, math.Inf(1)), usual*numeric.RootMeanSquare(departures))
}

// persistence returns the share of the initial state's variation in x that stays in its place, in the
// given units. It is NaN for a constant.
func (p *pilot) persistence(units []float64) float64 {
	var staying, whole float64
	for k, f := range p.variables {
		for j := 1; j < len(f.X); j++ {
			first, change := f.At(0, j)-f.At(0, j-1), 0.0
			for i := range f.T {
				change += math.Abs(f.At(i, j)-f.At(i, j-1)-first) / float64(len(f.T))
			}
			staying += max(math.Abs(first)-change, 0) / units[k]
			whole += math.Abs(first) / units[k]
		}
	}
	return staying / whole
}
