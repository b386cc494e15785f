//go:build long

package cli

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// TestFreewayFaults runs reconstruct on simulated roads whose true totals are known.
func TestFreewayFaults(t *testing.T) {
	if testing.Short() {
		t.Skip("too slow for -short")
	}
	const stations, probes = "--sensor station --stamp start", "--sensor id"
	for _, road := range []struct {
		file, flags      string
		vehicleKm, delay float64 // zero for probes
		meanTime         float64 // s
		faulty           string  // the station's name, and its fault
	}{
		{"closure", stations, 95843, 156.9, 343, ""},
		{"closure-no-occupancy", stations, 95843, 156.9, 343, ""},
		{"stuck-on", stations, 89636, 0, 288, "108 stuck"},
		{"chatter-at-end", stations, 107018, 158.4, 339, "112 overcounting"},
		{"chatter-of-three", stations, 17200, 0, 46, "103 overcounting"},
		{"wrong-carriageway", stations, 107018, 158.4, 339, "107 other_road"},
		{"clock-off", stations, 107018, 158.4, 339, "107 clock_shifted"},
		{"both-directions", stations + " --drop direction!=N", 107018, 158.4, 339, ""},
		{"speed-limit", stations, 89355, 0, 328, ""},
		{"probes-mph", probes, 0, 0, 370, ""},
		{"probes-no-speed", probes, 0, 0, 370, ""},
	} {
		t.Run(road.file, func(t *testing.T) {
			t.Parallel()
			s := reconstructFreeway(t, road.file, road.flags)
			within := func(what string, got, want, share float64) {
				if !(math.Abs(got-want) <= share*want) {
					t.Errorf("%s = %g, want %g within %g %%", what, got, want, 100*share)
				}
			}
			within("vehicle-km", s.Measures.VehicleKm, road.vehicleKm, 0.01)
			if road.delay > 0 {
				within("delay", s.Measures.Delay, road.delay, 0.1)
			} else if s.Measures.Delay > 0.5 {
				t.Errorf("delay = %g, want none", s.Measures.Delay)
			}
			within("the mean travel time", s.Trip.MeanTime, road.meanTime, 0.05)
			var faulty []string
			for _, d := range s.Detectors {
				if d.Status != "healthy" {
					faulty = append(faulty, d.Sensor+" "+d.Fault)
				}
			}
			if got := strings.Join(faulty, ", "); got != road.faulty {
				t.Errorf("the faulty stations are %q, want %q", got, road.faulty)
			}
			const head = 6800 // m on every road that has a queue
			switch {
			case road.delay == 0 && road.flags != probes:
				within("the number of sites", float64(len(s.Sites)), 0, 0)
			case len(s.Sites) == 0:
				t.Error("there is no site")
			default:
				within("the worst site's position", s.Sites[0].Position, head, 0.03)
			}
		})
	}
}

func TestBothDirectionsAreRefused(t *testing.T) {
	said, err := freewayCommand("both-directions", t.TempDir(), "--sensor station").CombinedOutput()
	if err == nil || !strings.Contains(string(said), `--drop "direction!=N"`) {
		t.Errorf("got %v: %s", err, said)
	}
}

type freewaySummary struct {
	Measures struct {
		VehicleKm float64 `json:"vehicle_km"`
		Delay     float64 `json:"delay_hours"`
	}
	Trip struct {
		MeanTime float64 `json:"mean_time"`
	}
	Sites     []struct{ Position float64 }
	Detectors []struct{ Sensor, Status, Fault string }
}

// freewayCommand trains for one step, since the network changes no total by much.
func freewayCommand(name, out, flags string) *exec.Cmd {
	args := []string{"reconstruct", filepath.Join("testdata", "freeway", name+".csv.gz"), "--steps", "1", "--out", out}
	cmd := exec.Command("stackpinn", slices.Concat(args, strings.Fields(flags))...)
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1")
	return cmd
}

func reconstructFreeway(t *testing.T, name, flags string) (s freewaySummary) {
	out := t.TempDir()
	if said, err := freewayCommand(name, out, flags).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	data, err := os.ReadFile(filepath.Join(out, "summary.json"))
	if err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(data, &s); err != nil {
		t.Fatal(err)
	}
	return s
}
