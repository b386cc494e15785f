package traffic

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/infill"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/road/survey"
	"github.com/stackpinn/stackpinn/sensor"
)

func TestFillAndHealth(t *testing.T) {
	set := Stations(5, 120, StopAndGo)
	flowAt := func(t, x float64) float64 { return (1500 + 400*math.Sin(t/300)) * (1 + x/10000) }
	var readings []sensor.Reading
	for _, r := range set.Readings {
		r.Flow = flowAt(r.Time, r.Position)
		if r.Position == 1500 {
			r.Flow /= 4
		}
		if r.Position != 500 || r.Time < 1200 || r.Time >= 1800 {
			readings = append(readings, r)
		}
	}
	set = Must(sensor.NewSet(readings))
	model := modelOf(set, 1)
	var statuses []Status
	health := model.Detectors(set)
	for _, d := range health {
		statuses = append(statuses, d.Status)
	}
	if want := []Status{Healthy, Intermittent, Healthy, Distrusted, Healthy}; !slices.Equal(statuses, want) {
		t.Errorf("the stations are %v, want %v", statuses, want)
	}
	CheckClose(t, "available", health[1].Available, 100.0/120, 1e-9)
	CheckClose(t, "outage", health[1].LongestOutage, 600, 0)
	CheckClose(t, "count ratio", health[3].CountRatio, 0.25, 0.01)

	filled := model.Fill(set)
	if len(filled) != 5*120 {
		t.Fatalf("%d readings", len(filled))
	}
	for _, r := range filled {
		if gap := r.Position == 500 && 1200 <= r.Time && r.Time < 1800; gap != (r.Filled != nil) {
			t.Fatalf("%+v is marked wrongly", r)
		} else if gap {
			CheckClose(t, "filled flow", r.Flow, flowAt(r.Time, 500), 20)
			CheckClose(t, "filled speed", r.Speed, StopAndGo(r.Time, 500), 6)
		} else {
			CheckClose(t, "speed that was read", r.Speed, StopAndGo(r.Time, r.Position), 1e-9)
		}
	}
}

// Every inner station of a real week is blanked for four hours, at six times of day.
func TestFillBeatsRegressionOnTwoNeighbours(t *testing.T) {
	if os.Getenv("STACKPINN_DATA") == "" || testing.Short() {
		t.Skip("needs the public data: set STACKPINN_DATA, and leave out -short")
	}
	set := Must(sensor.Read(t.Context(), filepath.Join(os.Getenv("STACKPINN_DATA"), "exports", "i15-week.csv"),
		sensor.Format{Position: "mp:mi", Speed: []string{"speed:mph"}, Flow: []string{"flow:veh/5min"},
			Stamp: "start"}))
	d := survey.DomainOf(set)
	table := (&Model{estimate.Model{Road: estimate.Road{T: [2]float64{d.T.Min, d.T.Max}}}}).timetableOf(set)
	series := make([][]float64, len(table.readings))
	for n, readings := range table.readings {
		for _, r := range readings {
			series[n] = append(series[n], NaN)
			if r != nil {
				series[n][len(series[n])-1] = r.Flow
			}
		}
	}
	var ours, theirs float64
	var wins, gaps int
	for n := 1; n < len(series)-1; n++ {
		for k := range 6 {
			from := (n+k)%(len(table.times)/288)*288 + 48*k
			y := slices.Clone(series[n])
			for i := range 48 {
				y[from+i] = NaN
			}
			var rows, known []float64
			for i, v := range y {
				if !math.IsNaN(v + series[n-1][i] + series[n+1][i]) {
					rows, known = append(rows, 1, series[n-1][i], series[n+1][i]), append(known, v)
				}
			}
			var w mat.VecDense
			if err := w.SolveVec(mat.NewDense(len(known), 3, rows), mat.NewVecDense(len(known), known)); err != nil {
				t.Fatal(err)
			}
			infill.Fill(y, infill.Neighbours(series, n), table.times)
			var own, other float64
			for i := from; i < from+48; i++ {
				miss := w.AtVec(0) + w.AtVec(1)*series[n-1][i] + w.AtVec(2)*series[n+1][i] - series[n][i]
				if !math.IsNaN(miss) {
					own, other = own+math.Pow(y[i]-series[n][i], 2), other+miss*miss
				}
			}
			ours, theirs, gaps = ours+own, theirs+other, gaps+1
			if own <= other {
				wins++
			}
		}
	}
	t.Logf("RMSE %.0f against %.0f veh/h; better in %d of %d gaps", math.Sqrt(ours/48/float64(gaps)),
		math.Sqrt(theirs/48/float64(gaps)), wins, gaps)
	if !(ours < 0.8*0.8*theirs) || 3*wins < 2*gaps {
		t.Error("regression on two neighbours is not clearly beaten")
	}
}
