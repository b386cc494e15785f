package predict

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/inspect"
	"github.com/stackpinn/stackpinn/internal/input/advice"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/traffic"
)

// predictRoad is predict for a model from reconstruct.
func predictRoad(cmd *cobra.Command, modelPath, pointsPath string, options table.Options, bands bool) error {
	model, err := command.LoadFile(modelPath, traffic.Load)
	if err != nil {
		return err
	}
	if bands && !model.HasBand() {
		return fmt.Errorf("%s is of format 1, which has no band; run reconstruct again, or leave out --bands",
			modelPath)
	}
	out := newRoadPredictions(cmd.OutOrStdout(), model, bands)
	var notices notice.List
	format := sensor.Format{Zone: model.Zone(), Source: model.Source(), Decimal: options.Decimal,
		DateOrder: options.DateOrder, Sheet: options.Sheet, Notices: &notices}
	for p, err := range sensor.PointsContext(cmd.Context(), pointsPath, format) {
		if err = cmp.Or(err, cmd.Context().Err()); err != nil {
			return advice.Flags.Word(err)
		}
		if err := out.add(p); err != nil {
			return err
		}
	}
	if out.rows == 0 {
		return fmt.Errorf("%s: a header and no rows; add rows of time and position", pointsPath)
	}
	if err := out.flush(); err != nil {
		return err
	}
	command.Tell(cmd, inspect.Flagged(notices))
	if out.outside > 0 {
		cmd.PrintErrf("warning: the traffic is empty in %d of %d rows, which lie outside the model's domain, %s\n",
			out.outside, out.rows, inspect.NativeExtent(model.Domain()))
	}
	if out.inGap > 0 {
		cmd.PrintErrf("warning: the traffic is empty in %d of %d rows, "+
			"which lie in a long gap in time between the readings\n", out.inGap, out.rows)
	}
	if out.incomplete > 0 {
		cmd.PrintErrf("warning: the traffic is empty in %d of %d rows, which lack a time or a position\n",
			out.incomplete, out.rows)
	}
	return nil
}

// roadPredictions writes a row for each point, holding one batch at a time.
type roadPredictions struct {
	model  *traffic.Model
	bands  bool
	writer *csv.Writer
	batch  []field.Point
	pointCount
	inGap int // rows inside the domain that the model leaves blank
}

func newRoadPredictions(w io.Writer, model *traffic.Model, bands bool) *roadPredictions {
	r := &roadPredictions{model: model, bands: bands, writer: csv.NewWriter(w)}
	r.writer.Write(r.chosen("time [s]", "position [m]", "speed [km/h]", "density [veh/km]", "flow [veh/h]",
		"speed low [km/h]", "speed high [km/h]"))
	return r
}

// chosen takes the cells of all seven columns, and returns those that are written.
func (r *roadPredictions) chosen(cells ...string) []string {
	if !r.bands {
		cells = cells[:5]
	}
	if !r.model.HasDensity() {
		cells = slices.Delete(cells, 3, 5)
	}
	return cells
}

func (r *roadPredictions) add(p field.Point) error {
	const batchSize = 1 << 14
	r.rows++
	const slack = 0.1 // m, as Covers allows
	switch d := r.model.Domain(); {
	case math.IsNaN(p.T) || math.IsNaN(p.X):
		r.incomplete++
	case r.model.Covers(p):
	case d.T.Contains(p.T) && d.X.Min-slack <= p.X && p.X <= d.X.Max+slack:
		r.inGap++
	default:
		r.outside++
	}
	if r.batch = append(r.batch, p); len(r.batch) < batchSize {
		return nil
	}
	return r.flush()
}

func (r *roadPredictions) flush() error {
	states := make([]traffic.State, len(r.batch))
	r.model.Predict(states, r.batch)
	low, high := make([]float64, len(r.batch)), make([]float64, len(r.batch))
	if r.bands {
		r.model.Band(low, high, r.batch)
	}
	for i, s := range states {
		var cells []string
		for _, v := range []float64{r.batch[i].T, r.batch[i].X, s.Speed, s.Density, s.Flow, low[i], high[i]} {
			cells = append(cells, output.Number(v))
		}
		r.writer.Write(r.chosen(cells...)) // an error comes again below
	}
	r.batch = r.batch[:0]
	r.writer.Flush()
	return r.writer.Error()
}
