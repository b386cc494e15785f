package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strconv"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/internal/numerics/numeric"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/traffic"
)

var publicCases = []string{
	"i24-july-8", "i24-july-9", "i15-august", "us101-2-loops", "us101-4-loops", "us101-probes",
	"work-zone-i57", "work-zone-i80", "ramps-simulated",
}

// scorePublic scores the public cases, of which docs/accuracy.md gives the sources.
func scorePublic(ctx context.Context, w io.Writer, dir string, settings traffic.Settings) error {
	var outcomes []outcome
	for _, name := range publicCases {
		o, err := scoreCase(ctx, filepath.Join(dir, name), settings, false)
		if err != nil {
			return err
		}
		outcomes = append(outcomes, o)
	}
	o, err := scoreCase(ctx, filepath.Join(dir, "ramps-simulated"), settings, true)
	if err != nil {
		return err
	}
	return printTables(w, append(outcomes, o))
}

func scoreCase(ctx context.Context, dir string, settings traffic.Settings, withLayout bool) (outcome, error) {
	name := filepath.Base(dir)
	set, err := sensor.Read(ctx, filepath.Join(dir, "readings.csv"), sensor.Format{})
	if err != nil {
		return outcome{}, err
	}
	truth, err := sensor.ReadTruth(ctx, filepath.Join(dir, "truth.csv"), sensor.Format{})
	if err != nil {
		return outcome{}, err
	}
	if withLayout {
		name += " with its layout"
		if settings.Layout, err = readLayout(ctx, dir, set.Frame); err != nil {
			return outcome{}, err
		}
	}
	model, err := train(ctx, set, settings)
	if err != nil {
		return outcome{}, err
	}
	return outcomeOf(name, traffic.Compare(model, set, truth)), nil
}

func readLayout(ctx context.Context, dir string, frame sensor.Frame) (*layout.Road, error) {
	road, err := layout.Read(filepath.Join(dir, "road.toml"), frame)
	if err != nil {
		return nil, err
	}
	ramps, err := sensor.ReadCounts(ctx, filepath.Join(dir, "ramps.csv"), sensor.Format{})
	if err != nil {
		return nil, err
	}
	counts := map[string][]sensor.Reading{}
	for name, ramp := range ramps {
		counts[name] = ramp.Readings
	}
	_, err = road.Attach(counts)
	return road, err
}

// scoreTrips sets Mobile Century's travel times against those of the vehicles that its probes leave out.
func scoreTrips(ctx context.Context, w io.Writer, dir string, settings traffic.Settings) error {
	const from, to = 400, 4650           // m
	const jamFrom, jamUntil = 2400, 4000 // s, of departure
	dir = filepath.Join(dir, "mobile-century")
	trips, err := readTrips(filepath.Join(dir, "trips.csv"))
	if err != nil {
		return err
	}
	loops, probes := filepath.Join(dir, "readings.csv"), filepath.Join(dir, "probes.csv")
	t := report.Table{Header: []string{
		"mobile-century", "trips", "mean error [%]", "mean in the jam [s]", "truly", "in the band [%]",
	}}
	for i, paths := range [][]string{{loops}, {probes}, {loops, probes}} {
		set, err := sensor.ReadAll(ctx, paths, sensor.Format{})
		if err != nil {
			return err
		}
		model, err := train(ctx, set, settings)
		if err != nil {
			return err
		}
		trip, err := congestion.FromReadings(model, set).Trip(from, to)
		if err != nil {
			return err
		}
		var count, misses, inBand, inJam, jamTimes, trueJamTimes float64
		for _, known := range trips {
			at := func(times []float64) float64 { return numeric.Polyline(trip.Departures, times, known.departure) }
			seconds := at(trip.Times)
			if math.IsNaN(seconds) {
				continue
			}
			count++
			misses += math.Abs(seconds/known.seconds - 1)
			if at(trip.Low) <= known.seconds && known.seconds <= at(trip.High) {
				inBand++
			}
			if jamFrom <= known.departure && known.departure < jamUntil {
				inJam++
				jamTimes += seconds
				trueJamTimes += known.seconds
			}
		}
		t.Add([]string{"loops", "probes", "both"}[i], fmt.Sprint(count), fmt.Sprintf("%.1f", 100*misses/count),
			fmt.Sprintf("%.0f", jamTimes/inJam), fmt.Sprintf("%.0f", trueJamTimes/inJam),
			fmt.Sprintf("%.0f", 100*inBand/count))
	}
	return t.WriteText(w)
}

type knownTrip struct{ departure, seconds float64 }

func readTrips(path string) ([]knownTrip, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.FieldsPerRecord = 2
	rows, err := reader.ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var trips []knownTrip
	for _, row := range rows[min(1, len(rows)):] {
		departure, badDeparture := strconv.ParseFloat(row[0], 64)
		seconds, badTime := strconv.ParseFloat(row[1], 64)
		if err := errors.Join(badDeparture, badTime); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		trips = append(trips, knownTrip{departure, seconds})
	}
	return trips, nil
}
