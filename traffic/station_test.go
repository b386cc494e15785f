package traffic

import (
	"bytes"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/detectors"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/road/survey"
	"github.com/stackpinn/stackpinn/layout"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

// plainRoad returns the model of a small file in testdata.
func plainRoad(t *testing.T, name string) (*sensor.Set, *Model) {
	set := Must(sensor.Read(t.Context(), filepath.Join("testdata", name), sensor.Format{}))
	return set, modelOf(set, 20)
}

// checkHourlyMeans compares each station's readings with the estimate there, hour by hour.
func checkHourlyMeans(t *testing.T, set *sensor.Set, model *Model, q sensor.Quantity) {
	t.Helper()
	sums := map[[2]float64][2]float64{}
	for _, r := range set.Readings {
		s := Predict(model, field.Point{T: r.Time, X: r.Position})[0]
		key := [2]float64{r.Position, math.Floor(r.Time / 3600)}
		estimate := sensor.Reading{Speed: s.Speed, Flow: s.Flow}
		sums[key] = [2]float64{sums[key][0] + estimate.Value(q), sums[key][1] + r.Value(q)}
	}
	for key, sum := range sums {
		CheckClose(t, fmt.Sprintf("%v at %g m in hour %g, over that read", q, key[0], key[1]), sum[0]/sum[1], 1, 0.05)
	}
	if model.Notices().Has(notice.DistrustedStation) {
		t.Errorf("a station is distrusted: %v", model.Notices())
	}
}

func TestSlowStationsAreQueues(t *testing.T) {
	for _, name := range []string{"incident.csv", "standing.csv"} {
		set, model := plainRoad(t, name)
		checkHourlyMeans(t, set, model, sensor.Speed)
		for _, r := range set.Readings {
			// The queue has a length, too.
			if got := Predict(model, field.Point{T: r.Time, X: r.Position - 100})[0].Speed; r.Speed < 40 && got > 70 {
				t.Fatalf("%s: %.0f km/h at %g s, 100 m before a station that reads %g", name, got, r.Time, r.Speed)
			}
		}
	}
}

func TestRampsKeepTheirFlows(t *testing.T) {
	set, model := plainRoad(t, "ramp-flows.csv")
	checkHourlyMeans(t, set, model, sensor.Flow)
	between := field.Point{T: 3450, X: 1200} // 5,423 veh/h pass before it, and 4,066 after
	CheckClose(t, "flow half way", Predict(model, between)[0].Flow, (5423+4066)/2, 150)

	settings := Settings{Steps: 1, Layout: &layout.Road{Ramps: []layout.Ramp{{At: 1000, Off: true}}}}
	model = Must(Must(NewPlan(t.Context(), set, settings)).Train(t.Context(), Hooks{}))
	CheckClose(t, "flow just past a known off-ramp", Predict(model, between)[0].Flow, 4066, 150)
}

func TestLongGapsStayBlank(t *testing.T) {
	set, model := plainRoad(t, "peaks.csv")
	night := field.Point{T: float64(time.Date(2024, 3, 6, 3, 0, 0, 0, time.UTC).Unix()), X: 800}
	got := Predict(model, night)[0]
	if model.Covers(night) || !math.IsNaN(got.Speed) || !model.Notices().Has(notice.TimeGap) {
		t.Errorf("at 03:00 the state is %v, with the notices %v", got, model.Notices())
	}
	for _, r := range set.Readings {
		if !model.Covers(field.Point{T: r.Time, X: r.Position}) {
			t.Fatalf("%v is not covered", r)
		}
	}
	grid := model.Grid(150).Speed
	blank := 0
	for _, length := range QueueLengths(grid, model.QueueSpeed()) {
		if math.IsNaN(length) {
			blank++
		}
	}
	if want := 2 * len(model.estimate.Road.Blanks); blank != want || len(grid.T) > len(set.Readings) {
		t.Errorf("%d of the grid's %d times are blank, want %d", blank, len(grid.T), want)
	}
}

func TestBrokenStationsAreNamed(t *testing.T) {
	type fault struct{ speed, flow, occupancy float64 }
	for want, f := range map[string]fault{
		"so only its speeds are used":   {1, 0.5, 0.5},
		"none of its readings are used": {0.6, 0.33, 0.55},
		"check its unit":                {1 / 1.609, 1, 1},
	} {
		set := Stations(5, 60, func(t, x float64) float64 { return 100 + 3*math.Sin(t/70+x) })
		for i := range set.Readings {
			r := &set.Readings[i]
			r.Flow = 3000 + 300*math.Sin(r.Time/200)
			r.Occupancy = r.Flow / r.Speed / 4
			if r.Position == 1000 {
				r.Speed, r.Flow, r.Occupancy = f.speed*r.Speed, f.flow*r.Flow, f.occupancy*r.Occupancy
			}
		}
		model := modelOf(set, 1)
		warnings := model.Notices().Texts(notice.Warning)
		if len(warnings) != 1 || !strings.Contains(warnings[0], "at 1000 m is distrusted") ||
			!strings.Contains(warnings[0], want) {
			t.Errorf("%+v: got %q, want %q", f, warnings, want)
		}
		got := Predict(model, field.Point{T: 630, X: 1000})[0]
		CheckClose(t, want+": speed", got.Speed, 100, 5)
		CheckClose(t, want+": flow", got.Flow, 3000, 150)
	}
}

func TestOccupancyGivesSpaceMeanSpeeds(t *testing.T) {
	// Three lanes of 6 m vehicles flow at 100 km/h, and then queue at 15, which loops read as 25.
	loops := func(withSpeeds bool) *sensor.Set {
		set := Stations(3, 80, func(t, _ float64) float64 { return 100 - 85*math.Floor(t/1200) })
		for i := range set.Readings {
			r := &set.Readings[i]
			r.Flow = 3000 + 100*math.Sin(r.Time)
			r.Occupancy = r.Flow / r.Speed * 6 / 3 / 10
			if !withSpeeds {
				r.Speed = NaN
			} else if r.Speed < 50 {
				r.Speed = 25
			}
		}
		return set
	}
	for name, test := range map[string]struct {
		set           *sensor.Set
		length, scale float64
		kind          notice.Kind
	}{
		"fitted length":         {loops(true), 0, 1, notice.TimeMeanSpeeds},
		"single, given length":  {loops(false), 6, 1, ""},
		"single, assumed speed": {loops(false), 0, detectors.AssumedFreeSpeed / 100.0, notice.AssumedFreeSpeed},
	} {
		model := Must(Must(NewPlan(t.Context(), test.set, Settings{Steps: 1, VehicleLength: test.length,
			Layout: &layout.Road{Lanes: []layout.Lanes{{Count: 3}}}})).Train(t.Context(), Hooks{}))
		got := Predict(model, field.Point{T: 500, X: 250}, field.Point{T: 1900, X: 250})
		CheckClose(t, name+": free speed", got[0].Speed, 100*test.scale, 2)
		CheckClose(t, name+": speed in the queue", got[1].Speed, 15*test.scale, 0.6)
		CheckClose(t, name+": density in the queue", got[1].Density, 200/test.scale, 10)
		if test.kind != "" && !model.Notices().Has(test.kind) ||
			test.kind == "" && model.Notices().Has(notice.AssumedFreeSpeed) {
			t.Errorf("%s: the notices are %v", name, model.Notices())
		}
	}
}

func TestIntervalsWithoutVehiclesCount(t *testing.T) {
	set := Stations(3, 120, func(t, x float64) float64 { return 100 + math.Sin(t+x) })
	for i := range set.Readings {
		if r := &set.Readings[i]; (i/3+i%3)%2 == 0 {
			r.Flow = 120
		} else {
			r.Flow, r.Speed = 0, NaN
		}
	}
	checkHourlyMeans(t, set, modelOf(set, 1), sensor.Flow)
}

func TestTwoBrokenNeighboursAreNamed(t *testing.T) {
	set := Stations(6, 40, func(t, x float64) float64 { return 100 + math.Sin(t+x) })
	for i := range set.Readings {
		set.Readings[i].Flow = []float64{3000, 3100, 1000, 1050, 3000, 2900}[i%6]
	}
	if got := Must(survey.New(set, nil, 0, 1)).Distrusted; !slices.Equal(distrustedPlaces(got), []float64{1000, 1500}) {
		t.Errorf("the stations at %v are distrusted", got)
	}
}

func TestTimeBeforeTheFirstSpeedIsBlank(t *testing.T) {
	set := Stations(2, 80, StopAndGo)
	for i := range set.Readings {
		set.Readings[i].Flow = 1500
		if set.Readings[i].Time < 1500 {
			set.Readings[i].Speed = NaN
		}
	}
	model := modelOf(set, 1)
	if model.Covers(field.Point{T: 0}) || model.Covers(field.Point{T: 700}) || !model.Covers(field.Point{T: 1500}) ||
		!model.Notices().Has(notice.TimeGap) {
		t.Errorf("the blanks are %v, and the notices %v", model.estimate.Road.Blanks, model.Notices())
	}
}

func distrustedPlaces(all []detectors.Verdict) (places []float64) {
	for _, d := range all {
		places = append(places, d.X)
	}
	slices.Sort(places)
	return places
}

func TestAStuckStationMakesNoQueue(t *testing.T) {
	stuck := func(r sensor.Reading) bool { return r.Position == 500 && r.Time >= 600 && r.Time < 1500 }
	set := Stations(3, 60, func(t, x float64) float64 { return 100 + math.Sin(t+x) }, func(r *sensor.Reading) {
		r.Flow = 3000 + 100*math.Sin(r.Time)
		if stuck(*r) {
			r.Speed = 2 + math.Sin(r.Time)
		}
	})
	model := Must(Load(bytes.NewReader(saved(modelOf(set, 1)))))
	CheckClose(t, "the speed at it", Predict(model, field.Point{T: 1000, X: 500})[0].Speed, 100, 3)
	if d := model.Detectors(set)[1]; d.Status != Distrusted || d.Fault != "stuck" || d.Reason == "" {
		t.Errorf("its health is %+v", d)
	}
	for _, r := range set.Readings {
		if model.Trusts(r) == stuck(r) {
			t.Fatalf("%+v is judged wrongly", r)
		}
	}
}
