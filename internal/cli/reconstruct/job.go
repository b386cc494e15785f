package reconstruct

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/internal/cli/command"
	"github.com/stackpinn/stackpinn/internal/cli/inspect"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/testbed/corridor"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/traffic"
)

// A roadJob is all that reconstruct has been asked to do.
type roadJob struct {
	name    string
	set     *sensor.Set
	truth   []sensor.Reading // only scores the result; may be nil
	folds   []traffic.Fold   // nil without --validate
	notices notice.List      // about the input
	// warnings are those that can be told before training, while the user can still stop and mend the input.
	warnings notice.List
	settings traffic.Settings
	plan     *traffic.Plan // nil after training, as a long record's is large
	windows  int
	folder   *output.Folder

	calibration *traffic.Calibration // may be nil
	delaySpeed  float64
	trip        law.Interval
	compareAt   time.Time // zero without --compare

	outdated atomic.Int64 // windows whose checkpoints come from another version of the method
}

func newRoadJob(cmd *cobra.Command, args []string, flags *reconstructFlags) (*roadJob, error) {
	if len(args) > 0 {
		set, err := flags.columns.Read(cmd, args...)
		if err != nil {
			return nil, err
		}
		job := &roadJob{name: table.Name(args[0]), set: set}
		if len(args) > 1 {
			job.name += fmt.Sprintf(" and %d more", len(args)-1)
		}
		return job, job.prepare(cmd, flags, nil)
	}
	if flag := givenFileFlag(cmd); flag != "" {
		return nil, fmt.Errorf("--%s describes a file of readings; name the file, or leave the flag out for the "+
			"built-in corridor", flag)
	}
	const name = "the built-in corridor"
	run, err := corridor.Builtin().Simulate(cmd.Context())
	if err != nil {
		return nil, err
	}
	job := &roadJob{name: name, set: run.Readings, truth: run.Truth}
	return job, job.prepare(cmd, flags, run.Layout)
}

// prepare reads the job's other files and makes its plan. The layout serves unless --road names one.
func (job *roadJob) prepare(cmd *cobra.Command, flags *reconstructFlags, road *layout.Road) (err error) {
	job.notices = slices.Clone(job.set.Notices)
	// A long record's heap is nearly all numbers, which cost little to collect, so it need not double first.
	const manyReadings, heapGrowth = 200_000, 15 // the latter in %
	if len(job.set.Readings) > manyReadings {
		debug.SetGCPercent(heapGrowth)
	}
	if cmd.Flags().Changed("compare") {
		if job.compareAt, err = readCompareDate(flags.compare, job.set); err != nil {
			return err
		}
	}
	if flags.road != "" {
		if road, err = job.readLayout(cmd, flags); err != nil {
			return err
		}
	} else if flags.ramps != "" {
		return errors.New("--ramps needs --road, a layout that says where each ramp is and names its sensor")
	}
	if flags.truth != "" {
		var notices notice.List
		if job.truth, notices, err = flags.columns.ReadTruth(cmd, flags.truth, job.set.Source); err != nil {
			return err
		}
		job.notices = append(job.notices, notices...)
	}
	if flags.vehicleLength > 0 && !slices.Contains(job.set.Quantities(), sensor.Occupancy) {
		job.notices.Warnf(notice.UnusedCounts,
			"--vehicle-length has no effect, as the readings have no occupancy; name its column with --occupancy")
	}
	if flags.validate {
		job.folds = traffic.Folds(job.set)
	}
	job.settings = traffic.DefaultSettings()
	job.settings.Steps = cmp.Or(flags.Steps, job.settings.Steps)
	job.settings.Layout = road
	job.settings.VehicleLength = float64(flags.vehicleLength)
	if job.plan, err = traffic.NewPlan(cmd.Context(), job.set, job.settings); errors.Is(err, context.Canceled) {
		return err
	} else if err != nil {
		return fmt.Errorf("%s: %w", job.name, err)
	}
	if err := cmp.Or(job.readQuestions(cmd, flags), job.readCalibration(flags)); err != nil {
		return err
	}
	job.name, job.windows = filepath.Base(job.name), job.plan.Windows()
	job.warnings = slices.DeleteFunc(slices.Concat(job.notices, job.plan.Notices()), func(n notice.Notice) bool {
		return n.Level != notice.Warning
	})
	d := job.plan.Domain()
	if flags.truth != "" && !slices.ContainsFunc(job.truth, func(r sensor.Reading) bool {
		return d.T.Contains(r.Time) && d.X.Contains(r.Position)
	}) {
		return fmt.Errorf("%s: no row lies within the readings, which cover %s; give it the readings' headers, "+
			"or the times and positions that inspect --csv prints", flags.truth, inspect.NativeExtent(d))
	}
	return nil
}

// readQuestions turns --delay-speed and --trip into native units.
func (job *roadJob) readQuestions(cmd *cobra.Command, flags *reconstructFlags) error {
	frame, road := job.set.Frame, job.plan.Domain().X
	job.delaySpeed, job.trip = congestion.UsualDelaySpeed, road
	if cmd.Flags().Changed("delay-speed") {
		const fastest = 200 // km/h
		job.delaySpeed = flags.delaySpeed * frame.Speed.Size
		if !(0 < job.delaySpeed && job.delaySpeed <= fastest) {
			return fmt.Errorf("--delay-speed %g is no speed of traffic; give one in %s, as the readings do",
				flags.delaySpeed, frame.Speed.Name)
		}
	}
	if flags.trip == nil {
		return nil
	}
	if len(flags.trip) == 2 {
		const slack = 10 // m, for an end's position that was typed with fewer digits
		from, to := flags.trip[0]*frame.Position.Size, flags.trip[1]*frame.Position.Size
		job.trip = (law.Interval{Min: max(from, road.Min), Max: min(to, road.Max)})
		if road.Min-slack <= from && to <= road.Max+slack && job.trip.Min < job.trip.Max {
			return nil
		}
	}
	return fmt.Errorf("--trip needs two positions on the road, in the order of travel, such as %s,%s (in %s)",
		place(frame, road.Min), place(frame, road.Max), frame.Position.Name)
}

// readCalibration reads --calibration, if it is given, and makes sure that it is this road's.
func (job *roadJob) readCalibration(flags *reconstructFlags) (err error) {
	if flags.calibration == "" {
		return nil
	}
	job.calibration, err = command.LoadFile(flags.calibrationPath(), traffic.LoadCalibration)
	if _, unopened := errors.AsType[*fs.PathError](err); unopened {
		return fmt.Errorf("%w; --calibration names the --out folder of calibrate", err)
	} else if err != nil {
		return err
	}
	if err := job.calibration.Check(job.set); err != nil {
		return fmt.Errorf("%s does not suit %s: %w", flags.calibration, job.name, err)
	}
	if flags.validate {
		job.notices.Notef(notice.Calibrated,
			"--validate scores the estimate without the calibration, which has seen the stations that are left out")
	}
	return nil
}

// readLayout reads --road, with the counts of --ramps if that is given.
func (job *roadJob) readLayout(cmd *cobra.Command, flags *reconstructFlags) (*layout.Road, error) {
	road, err := layout.Read(flags.road, job.set.Frame)
	if err != nil {
		return nil, err
	}
	if flags.ramps != "" {
		sets, notices, err := flags.columns.ReadCounts(cmd, flags.ramps, job.set.Source)
		if err != nil {
			return nil, err
		}
		counts := map[string][]sensor.Reading{}
		for name, set := range sets {
			counts[name] = set.Readings
		}
		unused, err := road.Attach(counts)
		if err != nil {
			return nil, err
		}
		job.notices = append(job.notices, notices...)
		if len(unused) > 0 {
			job.notices.Warnf(notice.UnusedCounts,
				"%s: no ramp of %s names the sensors %s, so their counts are not used", flags.ramps, flags.road,
				table.List(unused))
		}
	}
	return road, road.Check(job.set)
}

// givenFileFlag returns the name of a flag about the readings that the user gave, or "".
func givenFileFlag(cmd *cobra.Command) (name string) {
	columns := new(cobra.Command)
	new(inspect.ColumnFlags).Add(columns)
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if columns.Flags().Lookup(flag.Name) != nil || flag.Name == "road" || flag.Name == "ramps" {
			name = flag.Name
		}
	})
	return name
}
