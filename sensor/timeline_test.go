package sensor

import (
	"fmt"
	"strings"
	"testing"
)

// stamped returns a file with a reading at each time, at a position of its own.
func stamped(stamps ...string) string {
	file := "time,position [m],speed [km/h]"
	for i, stamp := range stamps {
		file += fmt.Sprintf("\n%s,%d,50", stamp, i)
	}
	return file
}

func TestClocks(t *testing.T) {
	const noon = 1720526400 // 2024-07-09T12:00:00Z
	for _, c := range []struct {
		format Format
		stamps []string
		want   []float64
		shown  string // the first time
	}{
		{Format{}, list("1720526400", "1720526430.5"), []float64{noon, noon + 30.5}, "2024-07-09T12:00:00Z"},
		{Format{Time: "time:ms", Zone: "America/Chicago"}, list("1720526400000", "1720526400250"), []float64{noon, noon + 0.25}, "2024-07-09T07:00:00-05:00"},
		{Format{}, list("2024-07-09 12:00", "2024-07-10"), []float64{noon, noon + 43200}, "2024-07-09T12:00:00"},
		{Format{Time: "time:d"}, list("45482.5", "45482.5003472222"), []float64{noon, noon + 30}, "2024-07-09T12:00:00"},
		{Format{Time: "time:min"}, list("1.5", "2"), []float64{90, 120}, "1.5"},
		{Format{}, list("2023-11-05T01:30:00-05:00", "2023-11-05T01:30:00-04:00"), []float64{1699162200, 1699162200 + 3600}, "2023-11-05T01:30:00-04:00"},
		{Format{Zone: "America/New_York"}, list("2024-03-10 01:55", "2024-03-10 03:00"), []float64{1710053700, 1710053700 + 300}, "2024-03-10T01:55:00-05:00"},
		{Format{}, list("10:00", "20:55"), []float64{36000, 75300}, "10:00:00"},
		{Format{}, list("00:05", "23:55", "00:00"), []float64{86100, 86400, 86700}, "23:55:00"},
		{Format{}, list("00:05", "24:00"), []float64{300, 86400}, "00:05:00"},
		{Format{Time: "time:hhmm"}, list("655", "0700"), []float64{24900, 25200}, "06:55:00"},
		{Format{}, list("-00:00:15", "00:00:15"), []float64{-15, 15}, "-00:00:15"},
		{Format{DayStart: "00:00"}, list("05:00", "22:00"), []float64{18000, 79200}, "05:00:00"},
		{Format{DayStart: "12:00"}, list("11:00", "13:00"), []float64{46800, 126000}, "13:00:00"},
	} {
		set := read(t, c.format, stamped(c.stamps...))
		equal(t, c.stamps[0], times(set), c.want)
		equal(t, c.stamps[0]+" shown", set.Frame.FormatTime(c.want[0]), c.shown)

		if set.Frame.Clock != Elapsed {
			again := read(t, Format{DayStart: "00:00"}, stamped(set.Frame.FormatTime(c.want[0]), set.Frame.FormatTime(c.want[len(c.want)-1])))
			equal(t, c.stamps[0]+" read back", times(again)[1]-times(again)[0], c.want[len(c.want)-1]-c.want[0])
		}
	}
}

func TestOffsetGivesTheWallClock(t *testing.T) {
	set := read(t, Format{Zone: "America/Chicago"}, stamped("1720526400", "1720526430"))
	equal(t, "summer and winter", []float64{set.Frame.Offset(1720526400), set.Frame.Offset(1704067200)}, []float64{-5 * hour, -6 * hour})
}

func TestWholeDayWithAnOutageIsNotWrapped(t *testing.T) {
	var stamps []string
	for h := range 24 {
		if h != 12 && h != 13 {
			stamps = append(stamps, fmt.Sprintf("%d:00", h))
		}
	}
	set := read(t, Format{}, stamped(stamps...))
	equal(t, "first time", times(set)[0], 0)
	mentions(t, strings.Join(notes(set), " "), "one day, from 00:00 to 23:00", "Format.DayStart")
}

func TestDateAndTimeColumns(t *testing.T) {
	set := read(t, Format{Time: "Date,Time", DateOrder: "dmy"}, "Time,Date,position [m],speed [km/h] / 23:59,03/04/2024,0,50 / 00:00,04/04/2024,1,50")
	equal(t, "times", times(set), []float64{1712188740, 1712188800})
}

func TestStamp(t *testing.T) {
	for stamp, first := range map[string]float64{"start": 150, "centre": 0, "end": -150} {
		set := read(t, Format{Stamp: stamp}, native, "0,0,50 / 0,9,50 / 300,0,50 / 300,9,50")
		equal(t, stamp, times(set), []float64{first, first, first + 300, first + 300})
	}
	file := native
	for i := range 20 {
		file += fmt.Sprintf("\n%d,0,50\n%d,500,50\n%d,900,50", 30*i, 30*i, 60*i)
	}
	set := read(t, Format{Stamp: "end"}, file)
	equal(t, "each station's own interval", times(set)[:3], []float64{-30, -15, -15})
	mentions(t, strings.Join(notes(set), " "), "900 m reports every 60 s", "usual 30 s")
}

func TestBadTimes(t *testing.T) {
	for _, c := range []struct {
		zone         string
		stamps, want []string
	}{
		{"", list("30", "06:00"), list("line 3", "a clock time", "line 2 has a number")},
		{"", list("2024-07-09T06:00Z", "2024-07-09T06:00"), list("line 3", "without a time zone")},
		{"", list("1720526400000"), list("milliseconds", `Format.Time to "time:ms"`)},
		{"", list("45482.5", "45482.6"), list("day numbers", `"time:s" or "time:d"`)},
		{"", list("03/04/2024 06:00"), list("ambiguous", "Format.DateOrder")},
		{"PDT", list("2023-07-05 01:30"), list(`"PDT"`, "America/Los_Angeles")},
		{"", list("0645", "0650", "0655", "0700", "0705", "0710"), list("without a colon", `"time:s" or "time:hhmm"`)},
		{"America/New_York", list("2024-03-10 02:30"), list("line 2", "never came")},
	} {
		_, err := Read(t.Context(), save(t, stamped(c.stamps...)), Format{Zone: c.zone})
		fails(t, err, c.want...)
	}
}

func TestDayNumbers(t *testing.T) {
	set, err := Read(t.Context(), "testdata/days-from-1904.xlsx", Format{})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "first time", set.Frame.FormatTime(set.Readings[0].Time), "2024-07-09T06:30:00")
	set = read(t, Format{}, native, "45599.25,0,50 / 45599.5,900,50")
	mentions(t, strings.Join(warnings(set), " "), "span only 0.25 s", `"time [s]:d"`)
}
