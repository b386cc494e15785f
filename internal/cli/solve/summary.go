package solve

import (
	"math"
	"slices"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
)

// summary is solve's summary.json. docs/solving.md describes it.
type summary struct {
	output.Summary
	Method          pinn.Method `json:"method"`
	Preset          string      `json:"preset"`
	Seed            uint64      `json:"seed"`
	Readings        int         `json:"readings"`
	SkippedReadings int         `json:"skipped_readings"`

	figures                      // of the delivered estimate
	Network    *networkSummary   `json:"network"`
	Constant   score             `json:"constant"`
	Classical  *classicalSummary `json:"classical"`
	NextSensor output.Float      `json:"next_sensor"`
	Gauges     []*gauge          `json:"gauges"`
	Outliers   []outlier         `json:"outliers"`

	// The rest tells of the network's training.
	Steps      int                     `json:"steps"`
	Iterations int                     `json:"iterations"`
	Windows    int                     `json:"windows"`
	Precision  string                  `json:"precision"`
	Stages     []stageSummary          `json:"stages"`
	Terms      map[string]output.Float `json:"terms"`
	LBFGS      *lbfgsSummary           `json:"lbfgs"`
}

// figures judge one estimate.
type figures struct {
	Passed     bool                  `json:"passed"`
	finalScore                       // of the first component
	Components map[string]finalScore `json:"components"`

	Misfit         output.Float            `json:"misfit"`
	HeldBack       int                     `json:"held_back"`
	HeldBackMisfit output.Float            `json:"held_back_misfit"`
	MassBalance    output.Float            `json:"mass_balance"`
	Distance       output.Float            `json:"reference_distance"`
	ReferenceError output.Float            `json:"reference_error"`
	StandardErrors map[string]output.Float `json:"standard_errors"`
}

// networkSummary holds the network's own figures, whether or not it is delivered.
type networkSummary struct {
	figures
	Parameters map[string]float64 `json:"parameters"`
	Notices    notice.List        `json:"notices"`
}

type stageSummary struct {
	Viscosity float64      `json:"viscosity"`
	Alpha     output.Float `json:"alpha"`
	score
}

type lbfgsSummary struct {
	Iterations int    `json:"iterations"`
	Reason     string `json:"reason"`
}

func (o *outcome) summary(cmd *cobra.Command) summary {
	e, first := o.delivered, o.delivered.components[0]
	notices := slices.Concat(o.file.Notices, e.Verdict.Notices)
	s := summary{
		Summary:         command.NewSummary(cmd, e.Model.Parameters(), 0, notices),
		Method:          e.Model.Method(),
		Preset:          o.preset,
		Seed:            o.settings.Seed,
		Readings:        len(o.file.Problem.Readings),
		SkippedReadings: o.file.Skipped,
		figures:         o.figures(e),
		Constant:        score{errorOfBestConstant(first.answers), errorOfBestConstant(first.measured)},
		Classical:       o.classicalSummary(),
		NextSensor:      output.Float(e.NextSensor),
		Gauges:          append([]*gauge{}, o.gauges...),
		Outliers:        o.outliers(),
		Precision:       o.precision(),
	}
	if o.network != nil {
		n := o.network
		s.Network = &networkSummary{o.figures(n), n.Model.Parameters(), append(notice.List{}, n.Verdict.Notices...)}
		s.addTraining(n)
	}
	return s
}

func (o *outcome) figures(e *estimate) figures {
	v := e.Verdict
	f := figures{
		Passed:         v.Passed(),
		finalScore:     e.components[0].finalScore(),
		Components:     map[string]finalScore{},
		Misfit:         output.Float(v.Misfit),
		HeldBack:       v.HeldBack,
		HeldBackMisfit: output.Float(v.HeldBackMisfit),
		MassBalance:    output.Float(v.MassBalance),
		Distance:       output.Float(v.Distance),
		ReferenceError: output.Float(v.ReferenceError),
		StandardErrors: map[string]output.Float{},
	}
	for _, c := range e.components {
		f.Components[c.Name] = c.finalScore()
	}
	for _, name := range o.file.Problem.Fit {
		if _, function := o.file.Problem.Function(name); !function {
			f.StandardErrors[name] = output.Float(math.NaN())
		}
	}
	for name, value := range e.StandardErrors {
		f.StandardErrors[name] = output.Float(value)
	}
	return f
}

func (s *summary) addTraining(network *estimate) {
	s.ResumedFromStep, s.Steps, s.Iterations = network.ResumedFrom, network.Steps, network.Iterations
	s.Windows = network.Model.Windows()
	s.Terms = map[string]output.Float{}
	for _, term := range network.Verdict.Terms {
		s.Terms[term.Name] = output.Float(term.Loss)
	}
	alphas := append([]float64{math.NaN()}, network.Model.Alphas()...)
	for i, viscosity := range network.Model.Viscosities() {
		s.Stages = append(s.Stages, stageSummary{viscosity, output.Float(alphas[i]), network.components[0].score(i)})
	}
	if finish := network.Finish; finish != nil {
		s.LBFGS = &lbfgsSummary{finish.Iterations, finish.Reason}
	}
}

func errorOfBestConstant(reference []float64) output.Float {
	return errorAgainst(reference, slices.Repeat([]float64{stat.Mean(reference, nil)}, len(reference)))
}
