// Package predict is the predict command.
package predict

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/solution"
	"github.com/stackpinn/stackpinn/internal/input/problem"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/problemfile"
)

// Command returns the predict command.
func Command() *cobra.Command {
	var options table.Options
	var bands bool
	var quantities []string
	cmd := &cobra.Command{
		Use:   "predict DIR POINTS.csv",
		Short: "Evaluate a trained model at your own points",
		Long: `Predict evaluates the model in DIR and prints CSV, one row for each row of
POINTS.csv, in order. Other columns than these are ignored:

  a model from solve or repro    reads t,x and prints t,x,u, or a system's components
  a model from reconstruct       reads time [s],position [m] and adds the traffic

--quantities chooses among the components and the derived quantities, such as a
river's level and discharge. If the problem has dates, so may t.

A road's points may instead have the headers of its readings, and are then read
in their units, clock and direction. The output is always in the native format.

A point outside the model's domain, or in a long gap between a road's readings,
gets empty cells, and a warning counts them.`,
		Example: `  stackpinn predict results/solve points.csv > u.csv
  stackpinn predict river points.csv --quantities level,discharge --bands
  printf 't,x\n1,2.5\n' | stackpinn predict results/solve /dev/stdin`,
		Args: command.Arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return predict(cmd, args[0], args[1], options, bands, quantities)
		},
	}
	cmd.Flags().BoolVar(&bands, "bands", false, "add the two edges of a 90 % band")
	cmd.Flags().StringSliceVar(&quantities, "quantities", nil,
		"print these `NAMES`, of components or derived quantities, in place of the components")
	command.AddTableFlags(cmd, &options)
	command.AddDateOrderFlag(cmd, &options)
	return cmd
}

func predict(cmd *cobra.Command, dir, pointsPath string, options table.Options, bands bool, quantities []string) error {
	modelPath, err := findModel(dir)
	if err != nil {
		return err
	}
	if filepath.Base(modelPath) == command.RoadModelFile {
		if quantities != nil {
			return errors.New("--quantities is for a model from solve; leave it out")
		}
		return predictRoad(cmd, modelPath, pointsPath, options, bands)
	}
	model, err := command.LoadFile(modelPath, problemfile.LoadModel)
	if err != nil {
		return err
	}
	if quantities == nil {
		quantities = model.Components()
	}
	var columns []*pinn.Model
	for _, name := range quantities {
		k := slices.Index(model.Quantities(), strings.TrimSpace(name))
		if k < 0 {
			return fmt.Errorf("--quantities: %s has no quantity %s; choose from %s", modelPath, table.Quote(name),
				strings.Join(model.Quantities(), ", "))
		}
		columns = append(columns, model.Component(k))
		if bands && !model.Component(k).HasBand() {
			return fmt.Errorf("%s has no band; run solve again with --resume --bands, which adds one without training again",
				modelPath)
		}
	}
	points, err := table.Open(cmd.Context(), pointsPath, options, "t", "x")
	if err != nil {
		return err
	}
	defer points.Close()

	count, err := writePredictions(cmd.Context(), cmd.OutOrStdout(), quantities, columns, points, bands)
	switch {
	case err != nil:
		return err
	case count.rows == 0:
		return fmt.Errorf("%s: a header and no rows; add rows of t and x", pointsPath)
	}
	command.Tell(cmd, points.Notices())
	state := strings.Join(quantities, ", ")
	show := problem.Calendar{Epoch: model.Epoch()}.Show
	if d := model.Domain(); count.outside > 0 {
		cmd.PrintErrf("warning: %s is empty in %d of %d rows, which lie outside the model's domain, "+
			"t in [%s, %s] and x in %v\n", state, count.outside, count.rows, show(d.T.Min), show(d.T.Max), d.X)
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

// writePredictions writes t, x, each model's named quantity and then any bands for each row of points, holding one
// batch at a time.
func writePredictions(
	ctx context.Context, w io.Writer, names []string, models []*pinn.Model, points *table.Reader, bands bool,
) (count pointCount, err error) {
	const batchSize = 4096
	batch, header := make([]field.Point, batchSize), append([]string{"t", "x"}, names...)
	for i := 0; i < len(names) && bands; i++ {
		header = append(header, names[i]+"_low", names[i]+"_high")
	}
	calendar, date := problem.Calendar{Epoch: models[0].Epoch()}, solution.Times(models[0].Epoch())
	columns := make([][]float64, len(header)-2)
	for k := range columns {
		columns[k] = make([]float64, batchSize)
	}
	out := csv.NewWriter(w)
	for ctx.Err() == nil {
		n, err := readPoints(batch, points, calendar)
		if err != nil || n == 0 {
			return count, err
		}
		if count.rows == 0 {
			if err := checkUnits(batch[:n], points, models[0]); err != nil {
				return count, fmt.Errorf("%s: %w", points.Path(), err)
			}
			out.Write(header)
		}
		count.rows += n
		for k, model := range models {
			model.Predict(columns[k][:n], batch[:n])
			if edges := columns[len(models):]; bands {
				model.Band(edges[2*k][:n], edges[2*k+1][:n], batch[:n])
			}
		}
		for i, p := range batch[:n] {
			if math.IsNaN(p.T) || math.IsNaN(p.X) {
				count.incomplete++
			} else if math.IsNaN(columns[0][i]) {
				count.outside++
			}
			row := []string{"", output.Number(p.X)}
			if !math.IsNaN(p.T) {
				row[0] = date(p.T)
			}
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
func readPoints(dst []field.Point, rows *table.Reader, calendar problem.Calendar) (n int, err error) {
	t, err := problem.TimeColumns(rows)
	if err != nil {
		return 0, err
	}
	x, err := rows.Column("x")
	if err != nil {
		return 0, err
	}
	for ; n < len(dst) && rows.Next(); n++ {
		if dst[n].T, err = calendar.Read(rows, t, true); err != nil {
			return 0, err
		}
		if dst[n].X, err = rows.Float(x); err != nil {
			return 0, err
		}
	}
	return n, rows.Err()
}

// checkUnits refuses points whose headers show that they are not in the model's units.
func checkUnits(first []field.Point, rows *table.Reader, model *pinn.Model) error {
	times, places := make([]float64, len(first)), make([]float64, len(first))
	for i, p := range first {
		times[i], places[i] = p.T, p.X
	}
	t, _ := problem.TimeColumns(rows)
	x, _ := rows.Column("x")
	return cmp.Or(problem.CheckUnit("t", rows.Header()[t[0]], times, model.Domain().T),
		problem.CheckUnit("x", rows.Header()[x], places, model.Domain().X))
}
