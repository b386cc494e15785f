package sensor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/notice"
)

func TestFixedZoneInSummer(t *testing.T) {
	for _, c := range []struct{ zone, first, last, want string }{
		{"EST", "2024-07-09", "2024-07-10", "America/New_York"},
		{"MST", "2024-01-09", "2024-12-10", "America/Denver"},
		{"GMT", "2024-03-30", "2024-04-01", "Europe/London"},
		{"EST", "2024-01-09", "2024-01-10", ""},
		{"UTC", "2024-07-09", "2024-07-10", ""},
		{"America/New_York", "2024-07-09", "2024-07-10", ""},
	} {
		set := read(t, Format{Zone: c.zone}, stamped(c.first, c.last))
		equal(t, c.zone+" from "+c.first, set.Notices.Has(notice.FixedZone), c.want != "")
		mentions(t, strings.Join(warnings(set), " "), c.want)
	}
}

func TestRepeatedHour(t *testing.T) {
	const midnight = 1730610000 // 2024-11-03T00:00:00-05:00
	chicago := Format{Zone: "America/Chicago", Notices: new(notice.List)}
	file := func(clocks string) string {
		file := native
		for clock := range strings.FieldsSeq(clocks) {
			file += fmt.Sprintf("\n2024-11-03 %s,0,50\n2024-11-03 %[1]s,900,50", clock)
		}
		return file
	}
	for clocks, want := range map[string][]float64{ // in hours
		"0:30 1:00 1:30 1:00 1:30 2:00": {0.5, 1, 1.5, 2, 2.5, 3},
		"0:30 1:30 1:00 2:00":           {0.5, 1.5, 2, 3},
		"0:30 1:00 1:30 2:00":           {0.5, 3},
		"0:30 1:00 1:00 1:30 1:30 2:00": {0.5, 3},
		"2:00 1:30 1:00 1:30 1:00 0:30": {0.5, 3},
	} {
		set := read(t, chicago, file(clocks))
		var got []float64
		for _, instant := range slices.Compact(times(set)) {
			got = append(got, (instant-midnight)/hour)
		}
		equal(t, clocks, got, want)
		equal(t, clocks+": dropped", set.Tally.Dropped, 2*(len(strings.Fields(clocks))-len(want)))
		equal(t, clocks+": warned", len(warnings(set)), min(set.Tally.Dropped, 1))
	}
	points, err := pointsOf(t, chicago, file("1:30 1:00"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "points", points, []float64{midnight + 5400, 0, midnight + 5400, 900, midnight + 7200, 0, midnight + 7200, 900})
	equal(t, "notices", kinds(*chicago.Notices), "repeated_hour")
}
