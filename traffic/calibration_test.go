package traffic

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/stackpinn/stackpinn/field"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/sensor"
)

// knownDay has a dip in speed between two stations that neither can see. Its waves start so many seconds late.
func knownDay(late float64) KnownDay {
	truly := func(t, x float64) float64 { return StopAndGo(t+late, x) - 6*math.Exp(-math.Pow((x-750)/100, 2)) }
	day := KnownDay{Readings: Stations(4, 60, truly)}
	for t := 0.0; t < 1770; t += 20 {
		for x := 0.0; x <= 1500; x += 50 {
			day.Truth = append(day.Truth, SpeedReading(t, x, truly(t, x)))
		}
	}
	day.Model = modelOf(day.Readings, 1)
	return day
}

func TestCalibrationCarriesOverToAnotherDay(t *testing.T) {
	SkipIfShort(t)
	first, other := knownDay(0), knownDay(5000)
	var file bytes.Buffer
	if err := Must(Calibrate(t.Context(), first)).Save(&file); err != nil {
		t.Fatal(err)
	}
	calibration := Must(LoadCalibration(&file))
	if gain := calibration.Gain(); gain.ByDay || gain.Speeds != len(first.Truth) || !(gain.After < 0.7*gain.Before) {
		t.Errorf("the gain is %+v", gain)
	}
	calibrated := Must(calibration.Apply(other.Model, other.Readings))
	before, after := scoreOf(other.Model, other.Truth).SpeedRMSE, scoreOf(calibrated, other.Truth).SpeedRMSE
	if !(after < 0.7*before) {
		t.Errorf("the other day's error went from %g to %g", before, after)
	}
	if err := calibrated.Save(&file); err != nil {
		t.Fatal(err)
	}
	at := field.Point{T: 900, X: 750}
	CheckClose(t, "the stored model's speed", Predict(Must(Load(&file)), at)[0].Speed,
		Predict(calibrated, at)[0].Speed, 0)

	moved := slices.Clone(other.Readings.Readings)
	for i := range moved {
		moved[i].Position *= 1.2
	}
	for name, set := range map[string]*sensor.Set{
		"other stations":   Must(sensor.NewSet(moved)),
		"another interval": Without(other.Readings, func(r sensor.Reading) bool { return int(r.Time)%60 != 0 }),
	} {
		if err := calibration.Check(set); !errors.Is(err, ErrOtherRoad) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestCalibrationNamesTheDayThatItRefuses(t *testing.T) {
	good := knownDay(0)
	bad := good
	bad.Truth = bad.Truth[:50]
	_, err := Calibrate(t.Context(), good, bad)
	if day, ok := errors.AsType[*DayError](err); !ok || day.Day != 1 || !errors.Is(err, series.ErrTooFewReadings) {
		t.Errorf("got %v", err)
	}
}
