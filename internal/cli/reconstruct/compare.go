package reconstruct

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/traffic"
)

// roadMethods are in the order of [traffic.Method].
var roadMethods = []struct{ key, name string }{
	{"stackpinn", "stackpinn"},
	{"asm", "adaptive smoothing (ASM)"},
	{"linear", "linear interpolation"},
	{"first_guess", "stackpinn's first guess"},
}

// A comparison is shown under the name of what was left out, if anything was.
type comparison struct {
	*traffic.Comparison
	name string
}

// verdict says which method won.
func (c *comparison) verdict(where string) string {
	ranking := c.Ranking()
	first, second := ranking[0], ranking[1]
	if first != traffic.MethodStack {
		second = traffic.MethodStack
	}
	best, other := c.Errors(first).SpeedRMSE, c.Errors(second).SpeedRMSE
	switch {
	case math.IsNaN(best):
		return fmt.Sprintf("%s, there is no speed to compare.", where)
	case other-best < 1e-6:
		return fmt.Sprintf("%s, %s and %s tie on speed.", where, roadMethods[first].name, roadMethods[second].name)
	}
	return fmt.Sprintf("%s, %s won: its error in speed is %.1f %% below that of %s.",
		where, roadMethods[first].name, 100*(1-best/other), roadMethods[second].name)
}

// bandVerdict says how the band did.
func (c *comparison) bandVerdict() string {
	coverage, _ := c.Band()
	if math.IsNaN(coverage) {
		return ""
	}
	return fmt.Sprintf(" The 90 %% band holds %.0f %% of those speeds.", 100*coverage)
}

func (c *comparison) table(title string, unit sensor.Unit) report.Table {
	t := report.Table{
		Caption: fmt.Sprintf("Errors over %d speeds", c.Errors(traffic.MethodStack).Speeds),
		Header:  []string{title, unit.Label("speed RMSE"), "density, relative L2"},
	}
	for i, method := range roadMethods {
		e := c.Errors(traffic.Method(i))
		t.Add(method.name, command.Rounded(unit.FromNative(e.SpeedRMSE)), command.Percent(e.DensityRelativeL2))
	}
	return t
}

// A roadScores is a comparison in summary.json, in native units.
type roadScores struct {
	LeftOut   string               `json:"left_out,omitempty"`
	Speeds    int                  `json:"speeds"`
	Winner    string               `json:"winner,omitempty"`
	Methods   map[string]roadScore `json:"methods"`
	Coverage  output.Float         `json:"band_coverage"`
	BandScore output.Float         `json:"band_score"`
	Folds     []*roadScores        `json:"folds,omitempty"`
}

type roadScore struct {
	Speed   output.Float `json:"speed_rmse"`
	Density output.Float `json:"density_relative_l2"`
}

// scores returns nil for a nil comparison.
func (c *comparison) scores(folds ...*comparison) *roadScores {
	if c == nil {
		return nil
	}
	s := &roadScores{LeftOut: c.name, Speeds: c.Errors(traffic.MethodStack).Speeds, Methods: map[string]roadScore{}}
	coverage, score := c.Band()
	s.Coverage, s.BandScore = output.Float(coverage), output.Float(score)
	if s.Speeds > 0 {
		s.Winner = roadMethods[c.Ranking()[0]].key
	}
	for i, method := range roadMethods {
		e := c.Errors(traffic.Method(i))
		s.Methods[method.key] = roadScore{output.Float(e.SpeedRMSE), output.Float(e.DensityRelativeL2)}
	}
	for _, fold := range folds {
		s.Folds = append(s.Folds, fold.scores())
	}
	return s
}

// validate estimates the road again for each fold, if there are any.
func (o *roadOutcome) validate(cmd *cobra.Command) error {
	for i, fold := range o.job.folds {
		c, err := o.job.trainFold(cmd, i)
		if errors.Is(err, traffic.ErrTooFewReadings) {
			o.notices.Warnf(notice.SkippedFold, "--validate skipped a fold, as too little is left %v", err)
			continue
		} else if err != nil {
			return err
		}
		if o.leftOut == nil {
			o.leftOut = &comparison{Comparison: new(traffic.Comparison)}
		}
		o.folds = append(o.folds, &comparison{c, fold.Name})
		o.leftOut.Add(c)
	}
	return nil
}

func foldsTable(folds []*comparison, unit sensor.Unit) report.Table {
	t := report.Table{
		Caption: unit.Label("Speed RMSE") + " for each fold",
		Header:  []string{"left out", "speeds", "stackpinn", "ASM", "linear"},
	}
	for _, c := range folds {
		row := []string{c.name, strconv.Itoa(c.Errors(traffic.MethodStack).Speeds)}
		for _, method := range []traffic.Method{traffic.MethodStack, traffic.MethodASM, traffic.MethodLinear} {
			row = append(row, command.Rounded(unit.FromNative(c.Errors(method).SpeedRMSE)))
		}
		t.Add(row...)
	}
	return t
}
