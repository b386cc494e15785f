package solve

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/pinn"
)

// A solveOutcome is a finished job, with one component of its model evaluated.
type solveOutcome struct {
	solveJob
	*pinn.Result
	component solution.Component
	all       []*solveOutcome // that of each component

	stages     []*field.Field // each stage's estimate, on the grid that simulate uses by default
	places     []field.Point  // of a sample of the readings
	measured   []float64      // their values
	atReadings [][]float64    // each stage's estimate of them

	answers   []float64   // the truth, wherever it is known
	atAnswers [][]float64 // each stage's estimate of them
}

// newSolveOutcome returns that of the first component.
func newSolveOutcome(job solveJob, result *pinn.Result) *solveOutcome {
	var all []*solveOutcome
	for k, name := range result.Model.Components() {
		own, chosen := job, *result
		own.file, chosen.Model = job.file.Component(k), result.Model.Component(k)
		all = append(all, evaluate(own, &chosen, solution.Component{Name: name, Index: k}))
	}
	all[0].all = all
	return all[0]
}

func (o *solveOutcome) readings() (count int) {
	for _, each := range o.all {
		count += len(each.file.Problem.Readings)
	}
	return count
}

func evaluate(job solveJob, result *pinn.Result, component solution.Component) *solveOutcome {
	o := &solveOutcome{solveJob: job, Result: result, component: component}
	d, grid := result.Model.Domain(), godunov.DefaultSettings()
	t, x := field.Nodes(d.T.Min, d.T.Max, grid.Times), field.Centres(d.X.Min, d.X.Max, grid.Cells)
	if job.truth != nil {
		t, x = job.truth.T, job.truth.X
	}
	for _, r := range sampleOf(job.file.Problem.Readings) {
		o.places, o.measured = append(o.places, field.Point{T: r.T, X: r.X}), append(o.measured, r.U)
	}
	var known []field.Point
	if grid := field.New(t, x); job.truth != nil {
		known, o.answers = grid.Points(), job.truth.U
	} else if job.file.Truth != nil {
		if known, o.answers = job.file.Truth.Sample(grid.Points()); slices.Equal(known, grid.Points()) {
			o.truth = &field.Field{T: t, X: x, U: o.answers}
		}
	}
	for stage := range result.Model.Stages() {
		o.stages, o.atReadings = append(o.stages, result.Model.Field(stage, t, x)), append(o.atReadings, o.stageAt(stage, o.places))
		if o.truth != nil {
			o.atAnswers = append(o.atAnswers, o.stages[stage].U)
		} else {
			o.atAnswers = append(o.atAnswers, o.stageAt(stage, known))
		}
	}
	return o
}

// stageAt returns a stage's estimate at the points. It takes those of one time together.
func (o *solveOutcome) stageAt(stage int, points []field.Point) (estimates []float64) {
	var row []float64
	for i, p := range points {
		if row = append(row, p.X); i+1 == len(points) || points[i+1].T != p.T {
			estimates, row = append(estimates, o.Model.Field(stage, []float64{p.T}, row).U...), nil
		}
	}
	return estimates
}

// truthL1 returns the last stage's relative L1 error, or NaN without a truth.
func (o *solveOutcome) truthL1() float64 {
	if len(o.answers) == 0 {
		return math.NaN()
	}
	return field.RelativeL1(o.atAnswers[len(o.atAnswers)-1], o.answers)
}

// sampleOf returns up to a thousand of the readings, the same ones each time.
// They are drawn at random, since a stride could keep hitting one sensor.
func sampleOf(readings []law.Reading) []law.Reading {
	const most = 1000
	var sample []law.Reading
	random := rand.New(rand.NewPCG(1, 1))
	for i, r := range readings {
		if random.IntN(len(readings)-i) < most-len(sample) {
			sample = append(sample, r)
		}
	}
	return sample
}

func (o *solveOutcome) estimate() *field.Field { return o.stages[len(o.stages)-1] }

// descended reports whether Adam or SOAP took any of the steps.
func (o *solveOutcome) descended() bool { return o.Steps > o.Iterations }

func (o *solveOutcome) precision() string {
	if o.descended() && o.settings().Mixed {
		return "mixed"
	}
	return "double"
}

// present writes all the results but the model, and prints the main ones.
func (o *solveOutcome) present(cmd *cobra.Command, folder *output.Folder) error {
	var estimates []*field.Field
	for _, each := range o.all {
		estimates = append(estimates, each.estimate())
	}
	if err := solution.Save(folder, o.Model.Components(), estimates...); err != nil {
		return err
	}
	summary := o.summary(cmd)
	page, err := o.report(folder, summary)
	if err != nil {
		return err
	}
	if err := command.PrintTables(cmd, stageTable(summary), o.fittedTable(), o.truthTable(), o.verdictTable(), o.classicalTable()); err != nil {
		return err
	}
	return command.Finish(cmd, folder, page, summary, o.notices...)
}

// solveSummary is solve's summary.json. docs/command.md describes it.
type solveSummary struct {
	output.Summary
	Preset          string `json:"preset"`
	Seed            uint64 `json:"seed"`
	Steps           int    `json:"steps"`
	Iterations      int    `json:"iterations"`
	Windows         int    `json:"windows"`
	Precision       string `json:"precision"`
	Readings        int    `json:"readings"`
	SkippedReadings int    `json:"skipped_readings"`

	solveScore                // of the last stage
	TruthL1    output.Float   `json:"relative_l1"`
	Constant   solveScore     `json:"constant"`
	Stages     []stageSummary `json:"stages"`

	Misfit         output.Float            `json:"misfit"`
	HeldBack       int                     `json:"held_back"`
	HeldBackMisfit output.Float            `json:"held_back_misfit"`
	MassBalance    output.Float            `json:"mass_balance"`
	Distance       output.Float            `json:"reference_distance"`
	ReferenceError output.Float            `json:"reference_error"`
	Terms          map[string]output.Float `json:"terms"`
	LBFGS          *lbfgsSummary           `json:"lbfgs"`

	StandardErrors map[string]output.Float `json:"standard_errors"`
	Classical      *classicalSummary       `json:"classical"`
	NextSensor     output.Float            `json:"next_sensor"`

	Components map[string]componentScore `json:"components,omitempty"`
}

type componentScore struct {
	solveScore
	TruthL1 output.Float `json:"relative_l1"`
}

func (o *solveOutcome) score(stage int) solveScore {
	return solveScore{errorAgainst(o.answers, o.atAnswers[stage]), errorAgainst(o.measured, o.atReadings[stage])}
}

// A solveScore holds relative L2 errors. Each is NaN if there is nothing to compare with.
type solveScore struct {
	Truth    output.Float `json:"relative_l2"`
	Readings output.Float `json:"readings_relative_l2"`
}

type stageSummary struct {
	Viscosity float64      `json:"viscosity"`
	Alpha     output.Float `json:"alpha"`
	solveScore
}

type lbfgsSummary struct {
	Iterations int    `json:"iterations"`
	Reason     string `json:"reason"`
}

func (o *solveOutcome) summary(cmd *cobra.Command) solveSummary {
	v := o.Verdict
	s := solveSummary{
		Summary: command.NewSummary(cmd, o.Model.Parameters(), o.ResumedFrom, slices.Concat(o.notices, v.Notices)),
		Preset:  o.preset.Name, Seed: o.settings().Seed, Steps: o.Steps, Iterations: o.Iterations, Windows: o.Model.Windows(), Precision: o.precision(),
		Readings: o.readings(), SkippedReadings: o.file.Skipped,
		Constant: solveScore{errorOfBestConstant(o.answers), errorOfBestConstant(o.measured)},
		Misfit:   output.Float(v.Misfit), HeldBack: v.HeldBack, HeldBackMisfit: output.Float(v.HeldBackMisfit),
		TruthL1: output.Float(o.truthL1()), Distance: output.Float(v.Distance), ReferenceError: output.Float(v.ReferenceError),
		MassBalance: output.Float(v.MassBalance), Terms: map[string]output.Float{},
	}
	s.StandardErrors, s.Classical, s.NextSensor = o.standardErrors(), o.classicalSummary(), output.Float(o.NextSensor)
	for _, term := range v.Terms {
		s.Terms[term.Name] = output.Float(term.Loss)
	}
	alphas := append([]float64{math.NaN()}, o.Model.Alphas()...)
	for i, viscosity := range o.Model.Viscosities() {
		s.solveScore = o.score(i)
		s.Stages = append(s.Stages, stageSummary{viscosity, output.Float(alphas[i]), s.solveScore})
	}
	if o.file.System != nil {
		s.Components = map[string]componentScore{}
		for _, each := range o.all {
			s.Components[each.component.Name] = componentScore{each.score(len(o.stages) - 1), output.Float(each.truthL1())}
		}
	}
	if o.Finish != nil {
		s.LBFGS = &lbfgsSummary{o.Finish.Iterations, o.Finish.Reason}
	}
	return s
}

func errorAgainst(reference, estimate []float64) output.Float {
	if len(reference) == 0 {
		return output.Float(math.NaN())
	}
	return output.Float(field.RelativeL2(estimate, reference))
}

func errorOfBestConstant(reference []float64) output.Float {
	return errorAgainst(reference, slices.Repeat([]float64{stat.Mean(reference, nil)}, len(reference)))
}
