package solve

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/problemfile"
)

// storedModel returns the model that an earlier call left, or nil.
func storedModel(folder *output.Folder) (*pinn.Model, error) {
	if !folder.Has(command.ModelFile) {
		return nil, nil
	}
	return command.LoadFile(folder.Path(command.ModelFile), problemfile.LoadModel)
}

// storedSummary is the part of an earlier call's summary that tells which run it was, and how it ended.
type storedSummary struct {
	Preset        string   `json:"preset"`
	Seed          uint64   `json:"seed"`
	Readings      int      `json:"readings"`
	ReadingsError *float64 `json:"readings_relative_l2"`
	Passed        *bool    `json:"passed"` // nil in an earlier release's
	Warnings      []string `json:"warnings"`
}

// readJSON reports whether the folder has such a file.
func readJSON(folder *output.Folder, name string, v any) bool {
	data, err := folder.Read(name)
	return err == nil && json.Unmarshal(data, v) == nil
}

// recognises reports whether an earlier release's folder may be this job's.
func (j *job) recognises(folder *output.Folder) bool {
	// Every earlier run trained a network.
	return j.method != classicalMethod && j.recognisesSettings(folder) && j.recognisesModel(folder)
}

// recognisesSettings reports whether the job would have begun the checkpoint, under the preset
// as it was then. Only version 2 recorded both.
func (j *job) recognisesSettings(folder *output.Folder) bool {
	var preset, checkpoint struct {
		Content struct {
			Name     string
			Settings pinn.Settings
		}
	}
	if !readJSON(folder, "preset.json", &preset) {
		return true
	}
	if preset.Content.Name != j.preset {
		return false
	}
	if !readJSON(folder, checkpointFile, &checkpoint) {
		return true
	}
	asked, begun := j.adjust(preset.Content.Settings), checkpoint.Content.Settings
	asked.Compare, asked.Bands = begun.Compare, begun.Bands
	if preset.Content.Settings.GaussNewton == (pinn.GaussNewton{}) {
		asked.GaussNewton = begun.GaussNewton // which came from that release's defaults
	}
	return reflect.DeepEqual(asked, begun)
}

// recognisesModel reports whether the model and its summary, if they are there, suit the problem.
func (j *job) recognisesModel(folder *output.Folder) bool {
	p := j.file.Problem
	model, _ := storedModel(folder) // A damaged one is told of later.
	if model == nil {
		return true
	}
	if model.Domain() != p.Domain || !slices.Equal(model.Components(), j.file.Components()) {
		return false
	}
	for _, param := range p.Params() {
		value, ok := model.Parameters()[param.Name]
		if !ok || !slices.Contains(p.Fit, param.Name) && !nearly(value, param.Value) {
			return false
		}
	}
	var s storedSummary
	if !readJSON(folder, command.SummaryFile, &s) {
		return true
	}
	if s.Preset != j.preset || s.Seed != j.settings.Seed || s.Readings != len(p.Readings) {
		return false
	}
	// The model misses the same readings by the same amount.
	places, measured := sampleReadings(p.Readings, j.file.Components()[0])
	estimates := make([]float64, len(places))
	model.Predict(estimates, places)
	return s.ReadingsError == nil || nearly(*s.ReadingsError, float64(errorAgainst(measured, estimates)))
}

// nearly allows for the rounding of another processor.
func nearly(a, b float64) bool { return math.Abs(a-b) <= 1e-7*math.Abs(a)+1e-13 }

// leave ends a call that could write a folder's results again only by training again.
func (j *job) leave(cmd *cobra.Command, folder *output.Folder, stored *pinn.Model) error {
	dir := folder.Path(".")
	switch {
	case !folder.Finished():
		return fmt.Errorf("%s holds a model, which predict accepts, but no finished checkpoint "+
			"to write its results from; choose another --out, or train again with --force", dir)
	case j.settings.Bands && (stored == nil || !stored.HasBand()):
		return fmt.Errorf("%s has no finished checkpoint to add a band from; "+
			"choose another --out, or train again with --force", dir)
	}
	cmd.PrintErrf("%s is finished, and has no finished checkpoint to write its results from; they stay as they are\n",
		dir)
	cmd.PrintErrln("report:", folder.Path(command.ReportFile))
	var s storedSummary
	if readJSON(folder, command.SummaryFile, &s) && !*cmp.Or(s.Passed, new(true)) {
		return command.ErrFailedChecks
	}
	return nil
}

// keep puts the stored model in the result's place, with any band that the result adds.
func keep(cmd *cobra.Command, folder *output.Folder, stored *pinn.Model, result *pinn.Result) error {
	var s storedSummary
	wasTrusted := readJSON(folder, command.SummaryFile, &s) && s.Passed == nil && len(s.Warnings) == 0
	if wasTrusted && !result.Verdict.Passed() {
		// Other conditions than the model's would show only thus, and must not cost its results.
		command.Tell(cmd, result.Verdict.Notices)
		cmd.PrintErrf("either the problem is not the one that %s was made for, or today's checks are stricter; "+
			"the folder stays as it is\n", folder.Path("."))
		return command.ErrFailedChecks
	}
	if len(stored.Quantities()) < len(result.Model.Quantities()) { // An earlier release stored no formulas.
		stored = stored.WithDerived(result.Model.Derived())
	}
	if !stored.HasBand() && result.Model.HasBand() {
		stored = stored.WithBandOf(result.Model)
	}
	result.Model = stored
	return nil
}
