package simulate

import (
	"io"
	"math"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/godunov"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/input/problem"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/results/output"
)

// BenchmarkResults writes those of two components on 4,000 cells, in which no value repeats.
func BenchmarkResults(b *testing.B) {
	file, err := problem.Load(b.Context(), "../../../examples/dam-break.toml", table.Options{})
	if err != nil {
		b.Fatal(err)
	}
	o := &outcome{file: file, plan: plan{settings: godunov.DefaultSettings(), tolerance: 0.01}}
	o.settings.Cells = 4000
	o.SystemResult = &godunov.SystemResult{Cells: 4000, Errors: []float64{0, 0}, Scales: []float64{1, 1}}
	o.sampleTruths()
	for k := range file.Components() {
		f := field.New(field.Nodes(0, 2.5, 201), o.places(4000))
		for i, p := range f.Points() {
			f.U[i] = math.Sin(p.X - float64(k+1)*p.T)
		}
		o.Fields = append(o.Fields, f)
	}
	cmd, flags := Command(), command.RunFlags{Out: b.TempDir(), Options: output.Options{Force: true}}
	cmd.SetContext(b.Context())
	cmd.SetOut(io.Discard)
	cmd.SetErr(io.Discard)
	for b.Loop() {
		folder, err := flags.Open(cmd, output.Run{Fingerprint: "a", Files: solution.Files(file.Components())})
		if err == nil {
			err = o.present(cmd, folder)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
