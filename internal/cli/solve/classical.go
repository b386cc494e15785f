package solve

import (
	"fmt"
	"maps"
	"slices"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
)

const classicalName = "4D-Var"

type classicalSummary struct {
	Method         string             `json:"method"`
	Misfit         output.Float       `json:"misfit"`
	HeldBackMisfit output.Float       `json:"held_back_misfit"`
	Winner         string             `json:"winner"`
	Parameters     map[string]float64 `json:"parameters"`
	Noise          output.Float       `json:"noise"`
	Started        bool               `json:"started"`
	Leaned         bool               `json:"leaned"`
}

// compared reports whether 4D-Var ran beside a network.
func (o *outcome) compared() bool { return o.network != nil && o.network.Classical != nil }

func (o *outcome) classicalSummary() *classicalSummary {
	if !o.compared() {
		return nil
	}
	c := o.network.Classical
	return &classicalSummary{
		Method:         classicalName,
		Misfit:         output.Float(c.Misfit),
		HeldBackMisfit: output.Float(c.HeldBackMisfit),
		Winner:         o.winner(),
		Parameters:     c.Parameters,
		Noise:          output.Float(c.Noise),
		Started:        c.Started,
		Leaned:         c.Leaned,
	}
}

// winner names the method with the lower error on the held-back readings, if there are any.
func (o *outcome) winner() string {
	switch v := o.network.Verdict; {
	case v.HeldBack == 0:
		return ""
	case o.network.Classical.HeldBackMisfit < v.HeldBackMisfit:
		return classicalName
	}
	return "network"
}

func (o *outcome) classicalTable() (table report.Table) {
	if !o.compared() {
		return table
	}
	c, v := o.network.Classical, o.network.Verdict
	table.Header = []string{"", "network", classicalName}
	table.Add("misfit on the training data", command.Rounded(v.Misfit), command.Rounded(c.Misfit))
	if v.HeldBack > 0 {
		better := map[string]string{o.winner(): "yes"}
		table.Add("misfit on the held-back readings", command.Rounded(v.HeldBackMisfit),
			command.Rounded(c.HeldBackMisfit))
		table.Add("better on those", better["network"], better[classicalName])
	}
	for _, name := range slices.Sorted(maps.Keys(c.Parameters)) {
		table.Add(name, command.Rounded(o.network.Model.Parameters()[name]), command.Rounded(c.Parameters[name]))
	}
	table.Add("noise of the readings, about", "", fmt.Sprintf("%.2g", c.Noise))
	return table
}

func (o *outcome) classicalSection() report.Section {
	text := "4D-Var fits the unknown states and parameters of a finite-volume solution " +
		"to the readings that trained the network. "
	if o.network.Verdict.HeldBack > 0 {
		text += "The network's error on the held-back readings is its own, taken before they join the others."
	} else {
		text += "No readings were held back, so neither method can be said to have won."
	}
	return report.Section{
		Title:      "The network beside 4D-Var",
		Paragraphs: []string{text},
		Tables:     []report.Table{o.classicalTable()},
	}
}
