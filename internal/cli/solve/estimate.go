package solve

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/input/problem"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/system"
)

// An estimate is one method's result, with its model evaluated.
type estimate struct {
	*pinn.Result
	components []*component
}

// A component is one of an estimate's, beside what is known of it.
type component struct {
	solution.Component
	model  *pinn.Model
	stages []*field.Field // each stage's estimate, on the grid of the results

	readings   int           // in all
	places     []field.Point // of a sample of them
	measured   []float64     // their values
	atReadings [][]float64   // each stage's estimate of them

	truth     *field.Field // nil unless it is known on that grid
	known     []field.Point
	answers   []float64   // the truth, wherever it is known
	atAnswers [][]float64 // each stage's estimate of them
}

func newEstimate(file *problem.File, result *pinn.Result) *estimate {
	d, size := file.Problem.Domain, godunov.DefaultSettings()
	t, x := field.Nodes(d.T.Min, d.T.Max, size.Times), field.Centres(d.X.Min, d.X.Max, size.Cells)
	grid := field.New(t, x).Points()
	e := &estimate{Result: result}
	for _, name := range solution.Components(file) {
		c := &component{Component: name, model: result.Model.Component(name.Index)}
		c.readings = countReadings(file.Problem.Readings, c.Name)
		c.places, c.measured = sampleReadings(file.Problem.Readings, c.Name)
		var known []field.Point
		known, c.answers = file.Truths[c.Name].Sample(grid)
		c.known = known
		if slices.Equal(known, grid) {
			c.truth = &field.Field{T: t, X: x, U: c.answers}
		}
		for stage := range c.model.Stages() {
			c.stages = append(c.stages, c.model.Field(stage, t, x))
			c.atReadings = append(c.atReadings, c.stageAt(stage, c.places))
			if c.truth != nil {
				c.atAnswers = append(c.atAnswers, c.stages[stage].U)
			} else {
				c.atAnswers = append(c.atAnswers, c.stageAt(stage, known))
			}
		}
		e.components = append(e.components, c)
	}
	return e
}

// stageAt returns a stage's estimate at the points. It takes those of one time together.
func (c *component) stageAt(stage int, points []field.Point) (estimates []float64) {
	var row []float64
	for i, p := range points {
		row = append(row, p.X)
		if i+1 == len(points) || points[i+1].T != p.T {
			estimates = append(estimates, c.model.Field(stage, []float64{p.T}, row).U...)
			row = nil
		}
	}
	return estimates
}

func (c *component) last() int           { return len(c.stages) - 1 }
func (c *component) field() *field.Field { return c.stages[c.last()] }

// A score holds relative L2 errors. Each is NaN if there is nothing to compare with.
type score struct {
	Truth    output.Float `json:"relative_l2"`
	Readings output.Float `json:"readings_relative_l2"`
}

func (c *component) score(stage int) score {
	return score{errorAgainst(c.answers, c.atAnswers[stage]), errorAgainst(c.measured, c.atReadings[stage])}
}

// A finalScore is that of the last stage.
type finalScore struct {
	score
	TruthL1  output.Float `json:"relative_l1"`
	TruthRMS output.Float `json:"rms_error"`
}

func (c *component) finalScore() finalScore {
	s := finalScore{c.score(c.last()), output.Float(math.NaN()), output.Float(math.NaN())}
	if len(c.answers) > 0 {
		s.TruthRMS = output.Float(field.RMSE(c.atAnswers[c.last()], c.answers))
		s.TruthL1 = output.Float(field.RelativeL1(c.atAnswers[c.last()], c.answers))
	}
	return s
}

func errorAgainst(reference, estimate []float64) output.Float {
	if len(reference) == 0 {
		return output.Float(math.NaN())
	}
	return output.Float(field.RelativeL2(estimate, reference))
}

func countReadings(readings []system.Reading, component string) (count int) {
	for _, r := range readings {
		if r.Component == component {
			count++
		}
	}
	return count
}

// sampleReadings returns up to a thousand of a component's, the same ones each time.
// They are drawn at random, since a stride could keep hitting one sensor.
func sampleReadings(readings []system.Reading, component string) (places []field.Point, values []float64) {
	const most = 1000
	random := rand.New(rand.NewPCG(1, 1))
	left := countReadings(readings, component)
	for _, r := range readings {
		if r.Component != component {
			continue
		}
		if random.IntN(left) < most-len(places) {
			places, values = append(places, field.Point{T: r.T, X: r.X}), append(values, r.Value)
		}
		left--
	}
	return places, values
}
