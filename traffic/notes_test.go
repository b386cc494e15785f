package traffic

import (
	"bytes"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/road/survey"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/sensor"
)

func checkNote(t *testing.T, notes []string, want string, present bool) {
	t.Helper()
	if strings.Contains(strings.Join(notes, "\n"), want) != present {
		t.Errorf("notes %q; want %q in them to be %v", notes, want, present)
	}
}

func TestGapsAreNoted(t *testing.T) {
	notesWithout := func(drop func(sensor.Reading) bool) []string {
		return Must(survey.New(Without(Stations(14, 100, StopAndGo), drop), nil, 0, 1)).Notices.Texts(notice.Note)
	}
	if notes := notesWithout(func(sensor.Reading) bool { return false }); notes != nil {
		t.Errorf("notes %q on a full file", notes)
	}
	silence := notesWithout(func(r sensor.Reading) bool { return r.Time > 600 && r.Time < 2400 })
	checkNote(t, silence, "no speed was read from 600 to 2400", true)
	checkNote(t, silence, "outage", false)
	checkNote(t, notesWithout(func(r sensor.Reading) bool { return r.Position == 1000 && r.Time > 600 }),
		"the station at 1000 m gave no speed from 600 to 2970", true)
	checkNote(t, notesWithout(func(r sensor.Reading) bool { return r.Position > 500 && r.Position < 6500 }),
		"between 500 m and 6500 m", true)
}

func TestUntimedWavesAreNoted(t *testing.T) {
	const note = "little more than the usual 18 km/h"
	rng := rand.New(rand.NewPCG(1, 0))
	checkNote(t, planOf(Stations(3, 20, StopAndGo), 1).Notices().Texts(notice.Note), note, false)
	steady := Stations(3, 20, func(_, _ float64) float64 { return 25 + rng.NormFloat64() })
	checkNote(t, planOf(steady, 1).Notices().Texts(notice.Note), note, true)
	if !Must(Load(bytes.NewReader(saved(modelOf(steady, 1))))).Notices().Has(notice.UntimedWaves) {
		t.Error("the model does not say so")
	}
}

func TestUnbrokenJamHasNoFreeSpeed(t *testing.T) {
	set := Stations(2, 20, func(t, x float64) float64 { return 0.7 * StopAndGo(t, x) })
	for i, r := range set.Readings {
		set.Readings[i].Density = 140 * 15 / (r.Speed + 15)
	}
	d := modelOf(set, 1).Diagram()
	if !math.IsNaN(d.FreeSpeed) || !math.IsNaN(d.Capacity()) {
		t.Errorf("free speed %g and capacity %g, want neither", d.FreeSpeed, d.Capacity())
	}
	CheckClose(t, "wave speed", d.WaveSpeed, 15, 1)
	CheckClose(t, "jam density", d.JamDensity, 140, 10)
}
