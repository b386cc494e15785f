package bench

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/problemfile"
)

// BenchmarkFiniteVolumes is the work of simulate --cells 4000, with its estimate of the error. The dam
// break is that of peers/finite_volumes.py.
func BenchmarkFiniteVolumes(b *testing.B) {
	paths, err := filepath.Glob(filepath.Join("testdata", "volumes", "*.toml"))
	if err != nil || len(paths) == 0 {
		b.Fatal("no problem files: ", err)
	}
	for _, path := range paths {
		b.Run("law="+strings.TrimSuffix(filepath.Base(path), ".toml"), func(b *testing.B) {
			file, err := problemfile.Load(b.Context(), path)
			if err != nil {
				b.Fatal(err)
			}
			settings, steps := godunov.DefaultSettings(), 0
			settings.Cells = 4000
			for b.Loop() {
				result, err := godunov.AssessSystem(b.Context(), file.System.Problem, settings, nil)
				if err != nil {
					b.Fatal(err)
				}
				steps = result.Steps
			}
			b.ReportMetric(nanosecondsEach(b)/float64(settings.Cells*steps), "ns/cell-step")
		})
	}
}
