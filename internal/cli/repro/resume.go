package repro

import (
	"encoding/json"
	"path"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/output"
)

// recognises reports whether an earlier release's folder may be this experiment's. Each run
// there must be one of its own, and a finished one must have its steps and score the same again.
func (e *experiment) recognises(folder *output.Folder) bool {
	for _, name := range folder.Files() {
		dir := path.Dir(name)
		if dir != "." && !slices.ContainsFunc(e.trials, func(t *trial) bool { return runFolder(t.Run) == dir }) {
			return false
		}
	}
	var summary struct{ Results []any }
	data, _ := folder.Read(command.SummaryFile)
	if json.Unmarshal(data, &summary) == nil && len(summary.Results) != len(e.trials) {
		return false
	}
	for _, t := range e.trials {
		earlier := &trial{Run: t.Run}
		if earlier.load(folder) != nil || earlier.model == nil {
			continue // Damage is told of later, and pinn judges a checkpoint.
		}
		const rounding = 1e-7
		history := earlier.score.History
		if len(history) > 0 && history[len(history)-1].Steps != t.Steps {
			return false
		}
		if !floats.EqualApprox(t.Scenario.Score(earlier.model), earlier.score.Stages, rounding) {
			return false
		}
	}
	return true
}
