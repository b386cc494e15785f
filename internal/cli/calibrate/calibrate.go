// Package calibrate is the calibrate command.
package calibrate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/inspect"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/traffic"
)

type calibrateFlags struct {
	command.RunFlags
	columns inspect.ColumnFlags
	road    string
}

// Command returns the calibrate command.
func Command() *cobra.Command {
	var flags calibrateFlags
	cmd := &cobra.Command{
		Use:   "calibrate READINGS TRUTH [READINGS TRUTH]...",
		Short: "Learn to correct one road's estimates, from days with known speeds",
		Long: `Calibrate takes days on which a road has both its detectors' readings and dense
true speeds, as from cameras or many probes. It learns what the estimate from the
detectors gets wrong there, and reconstruct --calibration corrects other days.
Each truth is native, or has the headers of its readings.`,
		Example: `  stackpinn calibrate monday.csv monday-cameras.csv --out calibration
  stackpinn reconstruct friday.csv --calibration calibration`,
		Args: command.Arguments(2, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args)%2 == 1 {
				return fmt.Errorf("%s has no truth after it; usage: %s", args[len(args)-1], cmd.UseLine())
			}
			return calibrate(cmd, args, &flags)
		},
	}
	cmd.Flags().StringVar(&flags.road, "road", "",
		"the road's lanes and ramps, as a TOML `FILE`, if reconstruct will be given it")
	flags.AddOutput(cmd)
	flags.columns.Add(cmd)
	return cmd
}

// A day is one pair of files.
type day struct {
	traffic.KnownDay
	name string
	plan *traffic.Plan
}

// readDay adds what it finds to notices.
func readDay(cmd *cobra.Command, readings, truth string, flags *calibrateFlags, notices *notice.List) (d day,
	err error) {
	d.name = readings
	if d.Readings, err = flags.columns.Read(cmd, readings); err != nil {
		return d, err
	}
	var ofTruth notice.List
	if d.Truth, ofTruth, err = flags.columns.ReadTruth(cmd, truth, d.Readings.Source); err != nil {
		return d, err
	}
	*notices = slices.Concat(*notices, d.Readings.Notices, ofTruth)
	settings := traffic.DefaultSettings()
	if flags.road != "" {
		if settings.Layout, err = layout.Read(flags.road, d.Readings.Frame); err != nil {
			return d, err
		}
	}
	if d.plan, err = traffic.NewPlan(cmd.Context(), d.Readings, settings); err != nil && cmd.Context().Err() == nil {
		err = fmt.Errorf("%s: %w", readings, err)
	}
	return d, err
}

func calibrate(cmd *cobra.Command, args []string, flags *calibrateFlags) error {
	var days []day
	var notices notice.List
	fingerprint := sha256.New()
	for pair := range slices.Chunk(args, 2) {
		d, err := readDay(cmd, pair[0], pair[1], flags, &notices)
		if err != nil {
			return err
		}
		for _, earlier := range days {
			if earlier.plan.Fingerprint() == d.plan.Fingerprint() {
				return fmt.Errorf("%s and %s hold the same readings, so neither could test the other; give each "+
					"day once", earlier.name, d.name)
			}
		}
		days = append(days, d)
		fmt.Fprintln(fingerprint, d.plan.Fingerprint(), d.Truth)
	}
	run := output.Run{
		Fingerprint: fmt.Sprintf("%x", fingerprint.Sum(nil)[:8]), Files: []string{command.CalibrationFile},
		Inputs: slices.Concat(args, flags.columns.Inputs(), []string{flags.road}),
	}
	// Only training shows whether the days agree, so the folder is left alone until then.
	if err := flags.Check(cmd, run); err != nil {
		return err
	}
	calibration, err := train(cmd, days)
	if err != nil {
		return err
	}
	folder, err := flags.Open(cmd, run)
	if err != nil {
		return err
	}
	if err := folder.Write(command.CalibrationFile, calibration.Save); err != nil {
		return err
	}
	return present(cmd, folder, days, calibration.Gain(), notices)
}

func train(cmd *cobra.Command, days []day) (*traffic.Calibration, error) {
	known := make([]traffic.KnownDay, len(days))
	for i, d := range days {
		cmd.PrintErrln("reconstructing", d.name)
		model, err := d.plan.Train(cmd.Context(), traffic.Hooks{})
		if err != nil {
			return nil, err
		}
		known[i], known[i].Model = d.KnownDay, model
	}
	cmd.PrintErrln("training the correction")
	calibration, err := traffic.Calibrate(cmd.Context(), known...)
	if bad, ok := errors.AsType[*traffic.DayError](err); ok {
		err = fmt.Errorf("%s: %w", days[bad.Day].name, bad.Err)
	}
	return calibration, err
}

func present(cmd *cobra.Command, folder *output.Folder, days []day, gain traffic.Gain, notices notice.List) error {
	unit, heldOut := days[0].Readings.Frame.Speed, "days"
	if !gain.ByDay {
		heldOut = "stretches of time"
		notices.Notef(notice.Calibrated, "the gain was measured within the one day, and may be less on others; "+
			"give two days or more to measure that")
	}
	verdict := fmt.Sprintf("On %s that it was not trained on, the calibration takes %.1f %% off the error in speed.",
		heldOut, 100*(1-gain.After/gain.Before))
	if gain.After >= gain.Before {
		verdict = fmt.Sprintf("On %s that it was not trained on, the calibration does not lower the error in speed.",
			heldOut)
		notices.Warnf(notice.UselessCalibration, "the calibration is of no use; give more days, or denser truth")
	}
	scores := report.Table{
		Caption: fmt.Sprintf("Errors over %d speeds", gain.Speeds),
		Header:  []string{"held out", unit.Label("speed RMSE")},
	}
	scores.Add("without the calibration", command.Rounded(unit.FromNative(gain.Before)))
	scores.Add("with it", command.Rounded(unit.FromNative(gain.After)))
	if err := command.PrintTables(cmd, scores); err != nil {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), verdict)

	readings := report.Section{Title: "The days"}
	for _, d := range days {
		overview := inspect.OverviewTable(d.Readings)
		overview.Caption = filepath.Base(d.name)
		readings.Tables = append(readings.Tables, overview)
	}
	return command.Finish(cmd, folder, report.Report{
		Title: "A road's calibration",
		Sections: []report.Section{{Title: "What it gains", Paragraphs: []string{verdict},
			Tables: []report.Table{scores}}, readings},
	}, struct {
		output.Summary
		Days int          `json:"days"`
		Gain traffic.Gain `json:"gain"`
	}{command.NewSummary(cmd, nil, 0, notices), len(days), gain})
}
