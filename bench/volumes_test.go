package bench

import (
	"embed"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/testbed/embedded"
)

//go:embed testdata/volumes
var volumes embed.FS

// BenchmarkFiniteVolumes is the work of simulate --cells 4000, with its estimate of the error. The dam
// break is that of peers/finite_volumes.py.
func BenchmarkFiniteVolumes(b *testing.B) {
	entries, err := volumes.ReadDir("testdata/volumes")
	if err != nil {
		b.Fatal(err)
	}
	for _, entry := range entries {
		b.Run("law="+strings.TrimSuffix(entry.Name(), ".toml"), func(b *testing.B) {
			file, err := embedded.Load(b.Context(), volumes, "testdata/volumes/"+entry.Name())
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
