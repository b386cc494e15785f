// Package reconstruct is the reconstruct command.
package reconstruct

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/inspect"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/traffic"
)

type reconstructFlags struct {
	command.RunFlags
	columns  inspect.ColumnFlags
	truth    string
	validate bool

	road, ramps   string
	vehicleLength length
	calibration   string

	delaySpeed float64   // in the readings' unit, like the next
	trip       []float64 // nil for the whole road
	compare    string
}

// Command returns the reconstruct command.
func Command() *cobra.Command {
	var flags reconstructFlags
	cmd := &cobra.Command{
		Use:   "reconstruct [READINGS...]",
		Short: "Estimate a road's traffic from detector or probe readings",
		Long: `Reconstruct estimates speed, and density and flow where the readings determine
them, everywhere between a road's sensors, and from them the bottlenecks, the
delay and the travel times. It needs no initial state, no fundamental diagram
and no tuning. With no file it runs a simulated corridor.
To see how a file is understood first, give the same flags to inspect.`,
		Example: `  stackpinn reconstruct
  stackpinn reconstruct readings.csv --validate --out road
  stackpinn reconstruct readings.csv --road road.toml --ramps ramps.csv
  stackpinn reconstruct april.csv may.csv --compare 2025-05-01
  stackpinn reconstruct radar.csv --time time_unix_fix --stamp end --position milemarker:mi \
      --speed lane1_speed:mph --flow lane1_volume:veh/30s --direction falling`,
		Args: command.Arguments(0, math.MaxInt),
		RunE: func(cmd *cobra.Command, args []string) error {
			return reconstruct(cmd, args, &flags)
		},
	}
	cmd.Flags().StringVar(&flags.road, "road", "", "the road's lanes and ramps, as a TOML `FILE`")
	cmd.Flags().StringVar(&flags.ramps, "ramps", "", "the ramps' counts: a `FILE` of time, sensor and flow")
	cmd.Flags().Var(&flags.vehicleLength, "vehicle-length",
		"of a vehicle and a loop together, such as 6.5m or 21ft, "+
			"to turn occupancy into density (default: fitted)")
	cmd.Flags().StringVar(&flags.calibration, "calibration", "", "correct the speeds by what calibrate wrote to `DIR`")
	cmd.MarkFlagDirname("calibration")
	cmd.Flags().Float64Var(&flags.delaySpeed, "delay-speed", 0,
		"count delay below this `SPEED`, in the readings' unit (default 35 mph, or 56.3 km/h)")
	cmd.Flags().Float64SliceVar(&flags.trip, "trip", nil,
		"give travel times between the positions `FROM,TO`, as the readings have them (default: the whole road)")
	cmd.Flags().Lookup("trip").DefValue = ""
	cmd.Flags().StringVar(&flags.compare, "compare", "",
		"set the days before this `DATE`, such as 2025-04-14, against those from it on")
	cmd.Flags().StringVar(&flags.truth, "truth", "",
		"score the estimate and the baselines against this `FILE`, native or like the readings")
	cmd.Flags().BoolVar(&flags.validate, "validate", false,
		"score them on readings that are left out in turn; takes up to 11 times as long")
	flags.AddTraining(cmd, fmt.Sprintf("train each window for N steps (default %d)", traffic.DefaultSettings().Steps))
	flags.AddShard(cmd)
	flags.columns.Add(cmd)
	return cmd
}

// calibrationPath is empty without --calibration.
func (f *reconstructFlags) calibrationPath() string {
	if f.calibration == "" {
		return ""
	}
	return filepath.Join(f.calibration, command.CalibrationFile)
}

// A length is a flag value in m. It may be given in ft.
type length float64

func (l *length) Set(text string) error {
	number, feet := strings.CutSuffix(text, "ft")
	v, err := strconv.ParseFloat(strings.TrimRight(number, " m:"), 64)
	if feet {
		v *= 0.3048
	}
	if err != nil || !(v > 0) {
		return errors.New("give a length such as 6.5m or 21ft")
	}
	*l = length(v)
	return nil
}

func (l *length) String() string { return strconv.FormatFloat(float64(*l), 'g', -1, 64) }
func (l *length) Type() string   { return "LENGTH" }

func reconstruct(cmd *cobra.Command, args []string, flags *reconstructFlags) error {
	job, err := newRoadJob(cmd, args, flags)
	if err != nil {
		return err
	}
	job.folder, err = flags.Open(cmd, output.Run{
		Fingerprint: job.plan.Fingerprint(),
		Recognise:   job.recognise,
		Inputs: slices.Concat(args, []string{flags.truth, flags.road, flags.ramps, flags.calibrationPath()},
			flags.columns.Inputs()),
		Files: slices.Concat([]string{command.RoadModelFile, windowFiles}, roadTableFiles, roadPictureFiles),
	})
	if err != nil {
		return err
	}
	command.Tell(cmd, job.warnings)
	if flags.Shard.IsSet() {
		return job.trainShard(cmd, flags.Shard)
	}
	model, resumed, err := job.model(cmd, flags.Resume)
	if err != nil {
		return err
	}
	outcome, err := newRoadOutcome(job, model, resumed)
	if err != nil {
		return err
	}
	if err := outcome.validate(cmd); err != nil {
		return err
	}
	return outcome.present(cmd)
}
