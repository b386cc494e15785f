package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/results/report"
	"github.com/stackpinn/stackpinn/internal/testbed/corridor"
	"github.com/stackpinn/stackpinn/sensor"
	"github.com/stackpinn/stackpinn/traffic"
)

// A diagnosis is what was made of a road with one faulty station.
type diagnosis struct {
	name   string
	found  traffic.Fault // of that station; empty if it was not named
	blamed int           // sound stations that were
	// The delay in vehicle-hours: as estimated, as estimated if no station is faulty, and truly.
	delay, soundDelay, trueDelay float64
}

// agree allows two delays 10 %, and on a road with next to none one vehicle-hour.
func agree(delay, reference float64) bool { return math.Abs(delay-reference) <= max(0.1*reference, 1) }

func diagnose(ctx context.Context, freeway corridor.Freeway, settings traffic.Settings, withLayout bool) (diagnosis,
	error) {
	road, model, err := reconstruct(ctx, freeway, settings, withLayout)
	if err != nil {
		return diagnosis{}, err
	}
	broken := road.Broken[0]
	d := diagnosis{name: fmt.Sprintf("%s: a station %s", nameOf(freeway), broken.Fault)}
	for _, detector := range model.Detectors(road.Readings) {
		if detector.Position == broken.At {
			d.found = detector.Fault
		} else if detector.Status == traffic.Distrusted {
			d.blamed++
		}
	}
	d.delay, d.trueDelay = delays(model, road.Truth)
	for i := range freeway.Loops.Stations {
		freeway.Loops.Stations[i].Fault = ""
	}
	if road, model, err = reconstruct(ctx, freeway, settings, withLayout); err != nil {
		return diagnosis{}, err
	}
	d.soundDelay, _ = delays(model, road.Truth)
	return d, nil
}

// delays returns the model's and the truth's, over the truth's boxes that the model covers.
func delays(model *traffic.Model, truth []sensor.Reading) (estimated, known float64) {
	const box = 0.1 * 30 / 3600 // km·h
	delay := func(density, flow float64) float64 { return box * max(density-flow/congestion.UsualDelaySpeed, 0) }
	points, states := make([]field.Point, len(truth)), make([]traffic.State, len(truth))
	for i, r := range truth {
		points[i] = field.Point{T: r.Time, X: r.Position}
	}
	model.Predict(states, points)
	for i, s := range states {
		if model.Covers(points[i]) {
			estimated += delay(s.Density, s.Flow)
			known += delay(truth[i].Density, truth[i].Flow)
		}
	}
	return estimated, known
}

func printDiagnoses(w io.Writer, all []diagnosis) error {
	t := report.Table{Header: []string{"road", "found", "others blamed", "delay [veh·h]", "without the fault", "truly"}}
	hours := func(v float64) string { return fmt.Sprintf("%.1f", v) }
	for _, d := range all {
		t.Add(d.name, string(d.found), fmt.Sprint(d.blamed), hours(d.delay), hours(d.soundDelay), hours(d.trueDelay))
	}
	totals := report.Table{Header: []string{fmt.Sprintf("of %d roads", len(all)), "roads"}}
	count := func(what string, holds func(diagnosis) bool) {
		n := 0
		for _, d := range all {
			if holds(d) {
				n++
			}
		}
		totals.Add(what, fmt.Sprint(n))
	}
	count("the faulty station is named", func(d diagnosis) bool { return d.found != "" })
	count("a sound one is blamed", func(d diagnosis) bool { return d.blamed > 0 })
	count("delay within 10 % of that without the fault", func(d diagnosis) bool { return agree(d.delay, d.soundDelay) })
	count("delay within 10 % of the truth", func(d diagnosis) bool { return agree(d.delay, d.trueDelay) })
	count("the same without the fault", func(d diagnosis) bool { return agree(d.soundDelay, d.trueDelay) })
	err := t.WriteText(w)
	fmt.Fprintln(w)
	return errors.Join(err, totals.WriteText(w))
}
