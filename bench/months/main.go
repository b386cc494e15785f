// Months times the whole of `stackpinn reconstruct` on a long record of five-minute
// readings, and sets the delay that it finds against the true one.
//
//	go run ./bench/months [-days 365] [-stations 20] [-steps N]
//
// Work and memory should be proportional to the days: compare two runs.
package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/stackpinn/stackpinn/congestion"
	"github.com/stackpinn/stackpinn/internal/cli/reconstruct"
)

func main() {
	days := flag.Int("days", 365, "the `number` of days")
	stations := flag.Int("stations", 20, "the `number` of stations")
	steps := flag.Int("steps", 0, "the `number` of steps for each window, if not the command's own")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := run(ctx, *days, *stations, *steps); err != nil {
		fmt.Fprintln(os.Stderr, "months:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, days, stations, steps int) error {
	if days < 1 || stations < 4 {
		return errors.New("give a day or more, and four stations or more")
	}
	dir, err := os.MkdirTemp("", "months")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	readings, out := filepath.Join(dir, "readings.csv"), filepath.Join(dir, "results")
	file, err := os.Create(readings)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(file)
	trueDelay := simulate(w, days, stations)
	if err := errors.Join(w.Flush(), file.Close()); err != nil {
		return err
	}

	args := []string{readings, "--stamp", "start", "--out", out}
	if steps > 0 {
		args = append(args, "--steps", strconv.Itoa(steps))
	}
	cmd := reconstruct.Command()
	cmd.SetArgs(args)
	cmd.SetOut(io.Discard)
	cmd.SilenceErrors = true
	start := time.Now()
	if err := cmd.ExecuteContext(ctx); err != nil {
		return err
	}
	seconds := time.Since(start).Seconds()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)

	var summary struct {
		Measures struct {
			Delay float64 `json:"delay_hours"`
		}
	}
	data, err := os.ReadFile(filepath.Join(out, "summary.json"))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, &summary); err != nil {
		return err
	}
	fmt.Printf("%d days of %d stations: %.0f s on %d threads, %d MB; delay %.0f vehicle-hours, truly %.0f\n",
		days, stations, seconds, runtime.GOMAXPROCS(0), memory.Sys>>20, summary.Measures.Delay, trueDelay)
	return nil
}

// The road has a triangular diagram, and a bottleneck midway between its third and second last stations.
const (
	spacing    = 0.8  // km between stations
	freeSpeed  = 108  // km/h
	capacity   = 4000 // veh/h, of the bottleneck
	queueSpeed = 25   // km/h
	noise      = 0.03 // of a reading, as a share of its value
)

// simulate writes the readings, and returns the true delay. The queue is a deterministic
// one: it holds the vehicles that the demand brings beyond the capacity.
func simulate(w io.Writer, days, stations int) (delay float64) {
	const minutes, hours = 5, 1.0 / 60 // in an interval, and in a minute
	const queued = capacity / queueSpeed
	rng := rand.New(rand.NewPCG(1, 2))
	head := (float64(stations) - 2.5) * spacing
	fmt.Fprintln(w, "time,position [km],speed [km/h],flow [veh/h]")
	flows, densities := make([]float64, stations), make([]float64, stations)
	length, busy := 0.0, 0.0
	start := time.Date(2025, 1, 6, 0, 0, 0, 0, time.UTC)
	for minute := range days * 24 * 60 {
		now := start.Add(time.Duration(minute) * time.Minute)
		if minute%(24*60) == 0 {
			busy = 1 + 0.03*rng.NormFloat64()
			if now.Weekday() == time.Saturday || now.Weekday() == time.Sunday {
				busy *= 0.7
			}
		}
		arriving := busy * demand(float64(minute%(24*60))*hours)
		length = min(max(length+(arriving-capacity)*hours/(queued-arriving/freeSpeed), 0), head)
		delay += length * (queued - capacity/congestion.UsualDelaySpeed) * hours
		for n := range stations {
			flow, speed := arriving, float64(freeSpeed)
			if x := float64(n) * spacing; length > 0 && x > head-length {
				flow = capacity
				if x < head {
					speed = queueSpeed
				}
			}
			flows[n] += flow / minutes
			densities[n] += flow / speed / minutes
		}
		if minute%minutes < minutes-1 {
			continue
		}
		stamp := now.Truncate(minutes * time.Minute).Format(time.DateTime)
		for n := range stations {
			speed := flows[n] / densities[n] * (1 + noise*rng.NormFloat64())
			flow := flows[n] * (1 + noise*rng.NormFloat64())
			fmt.Fprintf(w, "%s,%.1f,%.1f,%.0f\n", stamp, float64(n)*spacing, speed, flow)
		}
		clear(flows)
		clear(densities)
	}
	return delay
}

// demand returns a weekday's, in veh/h, at an hour of the day.
func demand(hour float64) float64 {
	bump := func(centre, width float64) float64 { return math.Exp(-math.Pow((hour-centre)/width, 2)) }
	return 400 + 2600*bump(13, 7) + 2900*bump(7.5, 1.3) + 2300*bump(17, 1.6)
}
