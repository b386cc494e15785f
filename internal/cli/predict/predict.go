// Package predict is the predict command.
package predict

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/pinn"
)

// Command returns the predict command.
func Command() *cobra.Command {
	var options table.Options
	var bands bool
	cmd := &cobra.Command{
		Use:   "predict DIR POINTS.csv",
		Short: "Evaluate a trained model at your own points",
		Long: `Predict evaluates the model in DIR and prints CSV, one row for each row of
POINTS.csv, in order. Other columns than these are ignored:

  a model from solve or repro    reads t,x and prints t,x,u, or a system's components
  a model from reconstruct       reads time [s],position [m] and adds the traffic

A road's points may instead have the headers of its readings, and are then read
in their units, clock and direction. The output is always in the native format.

A point outside the model's domain, or in a long gap between a road's readings,
gets empty cells, and a warning counts them.`,
		Example: `  stackpinn predict results/solve points.csv > u.csv
  printf 't,x\n1,2.5\n' | stackpinn predict results/solve /dev/stdin`,
		Args: command.Arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return predict(cmd, args[0], args[1], options, bands)
		},
	}
	cmd.Flags().BoolVar(&bands, "bands", false, "add the two edges of a 90 % band")
	command.AddTableFlags(cmd, &options)
	command.AddDateOrderFlag(cmd, &options)
	return cmd
}

func predict(cmd *cobra.Command, dir, pointsPath string, options table.Options, bands bool) error {
	modelPath, err := findModel(dir)
	if err != nil {
		return err
	}
	if filepath.Base(modelPath) == command.RoadModelFile {
		return predictRoad(cmd, modelPath, pointsPath, options, bands)
	}
	model, err := command.LoadFile(modelPath, pinn.Load)
	if err != nil {
		return err
	}
	switch {
	case !bands || model.HasBand():
	case len(model.Components()) > 1:
		return fmt.Errorf("%s is a system's, and bands do not yet apply to systems; leave out --bands", modelPath)
	default:
		return fmt.Errorf("%s has no band; "+
			"run solve again with --resume --bands, which adds one without training again",
			modelPath)
	}
	points, err := table.Open(cmd.Context(), pointsPath, options, "t", "x")
	if err != nil {
		return err
	}
	defer points.Close()

	count, err := writePredictions(cmd.Context(), cmd.OutOrStdout(), model, points, bands)
	switch {
	case err != nil:
		return err
	case count.rows == 0:
		return fmt.Errorf("%s: a header and no rows; add rows of t and x", pointsPath)
	}
	command.Tell(cmd, points.Notices())
	state := strings.Join(model.Components(), ", ")
	if d := model.Domain(); count.outside > 0 {
		cmd.PrintErrf("warning: %s is empty in %d of %d rows, which lie outside the model's domain, "+
			"t in %v and x in %v\n", state, count.outside, count.rows, d.T, d.X)
	}
	if count.incomplete > 0 {
		cmd.PrintErrf("warning: %s is empty in %d of %d rows, which lack t or x\n", state, count.incomplete, count.rows)
	}
	return nil
}

// findModel returns the path of the model, of either kind, in a results folder.
func findModel(dir string) (string, error) {
	switch info, err := os.Stat(dir); {
	case err != nil:
		return "", fmt.Errorf("%s: %w; name the --out folder of a run", dir, errors.Unwrap(err))
	case !info.IsDir():
		return "", fmt.Errorf("%s is not a folder; name the --out folder of a run first, then the points", dir)
	}
	for _, name := range []string{command.ModelFile, command.RoadModelFile} {
		path := filepath.Join(dir, name)
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s holds no model; "+
		"name the folder of a finished solve or reconstruct run, "+
		"or a model's folder from repro's %s", dir, command.SummaryFile)
}

// A pointCount counts the rows of a table of points, and those that got no value.
type pointCount struct{ rows, outside, incomplete int }

// writePredictions writes t, x, the state and any band for each row of points, holding one batch at a time.
func writePredictions(ctx context.Context, w io.Writer, model *pinn.Model, points *table.Reader, bands bool) (count pointCount, err error) {
	const batchSize = 4096
	batch, header := make([]field.Point, batchSize), append([]string{"t", "x"}, model.Components()...)
	if bands {
		header = append(header, "u_low", "u_high")
	}
	columns := make([][]float64, len(header)-2)
	for k := range columns {
		columns[k] = make([]float64, batchSize)
	}
	out := csv.NewWriter(w)
	for ctx.Err() == nil {
		n, err := readPoints(batch, points)
		if err != nil || n == 0 {
			return count, err
		}
		if count.rows == 0 {
			out.Write(header)
		}
		count.rows += n
		for k := range model.Components() {
			model.Component(k).Predict(columns[k][:n], batch[:n])
		}
		if bands {
			model.Band(columns[1][:n], columns[2][:n], batch[:n])
		}
		for i, p := range batch[:n] {
			if math.IsNaN(p.T) || math.IsNaN(p.X) {
				count.incomplete++
			} else if math.IsNaN(columns[0][i]) {
				count.outside++
			}
			row := []string{output.Number(p.T), output.Number(p.X)}
			for _, column := range columns {
				row = append(row, output.Number(column[i]))
			}
			out.Write(row)
		}
		if out.Flush(); out.Error() != nil {
			return count, out.Error()
		}
	}
	return count, ctx.Err()
}

// readPoints fills dst from the next rows, and returns how many there were.
func readPoints(dst []field.Point, rows *table.Reader) (n int, err error) {
	t, err := rows.Column("t")
	if err != nil {
		return 0, err
	}
	x, err := rows.Column("x")
	if err != nil {
		return 0, err
	}
	for ; n < len(dst) && rows.Next(); n++ {
		if dst[n].T, err = rows.Float(t); err != nil {
			return 0, err
		}
		if dst[n].X, err = rows.Float(x); err != nil {
			return 0, err
		}
	}
	return n, rows.Err()
}
