package solve

import (
	"bytes"
	"io"
	"os"
	"path/filepath"

	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/pinn"
)

// presetFile records the preset that a run began with, before the changes of
// [train] and the flags, so that it can be continued after the preset has changed.
const presetFile = "preset.json"

var presetKind = stored.Kind{Name: "preset", Newest: 1}

type preset struct {
	Name     string        `json:"name"`
	Settings pinn.Settings `json:"settings"`
}

// format1Presets stand in for presetFile in the first release's folders.
var format1Presets = map[string]func(pinn.Problem) pinn.Settings{"sharp": pinn.SharpFormat1, "paper": pinn.Paper}

func (p preset) save(w io.Writer) error { return presetKind.Write(w, 1, p) }

func (job solveJob) fingerprint() string {
	return stored.Digest(job.file.Fingerprint, stored.Text(job.settings().Fingerprint()))
}

// begunIn returns the job under the preset that the run in dir began with, and
// whether that run is this job. Whatever is wrong with dir is left for output.Open to tell.
func (job solveJob) begunIn(dir string) (solveJob, bool) {
	owner := output.Owner(dir)
	var candidates []preset
	var recorded preset
	if data, err := os.ReadFile(filepath.Join(dir, presetFile)); err == nil && presetKind.Read(bytes.NewReader(data), &recorded) == nil {
		candidates = append(candidates, recorded)
	} else if first, ok := format1Presets[job.preset.Name]; ok && job.file.System == nil {
		candidates = append(candidates, preset{job.preset.Name, first(job.file.Problem)})
	}
	for _, p := range append(candidates, job.preset) {
		begun := job
		if begun.preset = p; p.Name == job.preset.Name && begun.fingerprint() == owner {
			return begun, true
		}
	}
	return job, false
}
