package table

import (
	"strings"
	"testing"
)

func TestPackedStamps(t *testing.T) {
	morning := unix(2024, 7, 9, 6, 50, 0)
	for text, want := range map[string]Time{
		"20240709065030":     {Local, morning + 30, 0},
		"20240709065030.5":   {Local, morning + 30.5, 0},
		"202407090650":       {Local, morning, 0},
		"20240709 0650":      {Local, morning, 0},
		"20240709_065000":    {Local, morning, 0},
		"20240709T0650-0500": {Zoned, morning + 5*3600, -18000},
		"2024070906":         {Number, 2024070906, 0},    // Unix seconds in 2034
		"2024070906500":      {Number, 2024070906500, 0}, // and milliseconds
		"20241309065000":     {Number, 20241309065000, 0},
	} {
		if got, err := readTimes(t, Options{}, text); err != nil || got[0] != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func openTimes(t *testing.T, rows string) *Reader {
	r, err := Open(t.Context(), save(t, "a,b\n"+strings.ReplaceAll(rows, " ", ",\n")+",\n"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close() })
	return r
}

func TestPackedClockTimes(t *testing.T) {
	for _, c := range []struct {
		unit, row string
		want      Time // zero for an error
	}{
		{"hhmm", "0650", Time{Clock, 24600, 0}},
		{"hhmm", "650", Time{Clock, 24600, 0}},
		{"hhmm", "5", Time{Clock, 300, 0}},
		{"hhmm", "2400", Time{Clock, 86400, 0}},
		{"hhmm", "6:50", Time{Clock, 24600, 0}},
		{"hhmm", "2024-07-09,650", Time{Local, unix(2024, 7, 9, 6, 50, 0), 0}},
		{"hhmmss", "650", Time{Clock, 410, 0}},
		{"s", "0650", Time{Number, 650, 0}},
		{"hhmm", "0660", Time{}},
		{"hhmm", "2500", Time{}},
		{"hhmm", "065000", Time{}},
	} {
		r := openTimes(t, c.row)
		r.Next()
		got, err := r.TimeAs(c.unit, []int{0, 1}[:1+strings.Count(c.row, ",")]...)
		if got != c.want || (err != nil) != (c.want == Time{}) {
			t.Errorf("%v: got %v, %v", c, got, err)
		}
	}
}

func TestClockLayout(t *testing.T) {
	type verdict struct {
		layout string
		likely bool
	}
	for rows, want := range map[string]verdict{
		"0657 0658 0659 0700 0701":      {"hhmm", true},
		"705 700 655 650 645":           {"hhmm", true},
		"65830 65900 65930 70000 70030": {"hhmmss", true},
		"0600 0605 0610":                {"hhmm", false},
		"0000 0030 0060 0090":           {},
		"0 10 20 30 40 50":              {},
		"0 30 100":                      {},
		"0 300 600 900 1200 1500 1800":  {},
		"21600 21900 22200 22500 22800": {},
		"0 100 200 300 400 500":         {},
		"0657 0658 0659 0700 0701.5":    {},
		"06:57 06:58 06:59 07:00 07:01": {},
		"1720522800 1720522830":         {},
	} {
		r := openTimes(t, rows)
		for r.Next() {
			if _, err := r.Time(0); err != nil {
				t.Fatal(err)
			}
		}
		if layout, likely := r.ClockLayout(); (verdict{layout, likely}) != want {
			t.Errorf("%s: got %q, %v; want %v", rows, layout, likely, want)
		}
	}
}
