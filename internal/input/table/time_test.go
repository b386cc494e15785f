package table

import (
	"strings"
	"testing"
	"time"
)

// readTimes reads rows of one cell, or of two split by a bar.
func readTimes(t *testing.T, options Options, rows ...string) ([]Time, error) {
	columns := []int{0}
	if strings.Contains(rows[0], "|") {
		columns = []int{0, 1}
	}
	r, err := Open(t.Context(), save(t, "time|other|\n"+strings.Join(rows, "|x\n")+"|x\n"), options, "time")
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var times []Time
	for r.Next() {
		next, err := r.Time(columns...)
		if err != nil {
			return nil, err
		}
		times = append(times, next)
	}
	return times, r.Err()
}

func unix(year, month, day, hour, minute, second int) float64 {
	return float64(time.Date(year, time.Month(month), day, hour, minute, second, 0, time.UTC).Unix())
}

func TestTimes(t *testing.T) {
	evening := unix(2024, 7, 19, 18, 5, 0)
	for text, want := range map[string]Time{
		"1720522830.5":                   {Number, 1720522830.5, 0},
		"-1,5":                           {Number, -1.5, 0},
		"6:30":                           {Clock, 23400, 0},
		"06:30:15.25":                    {Clock, 23415.25, 0},
		"25:00:00":                       {Clock, 90000, 0},
		"12:05 AM":                       {Clock, 300, 0},
		"12:05pm":                        {Clock, 43500, 0},
		"6:30:00\u202fPM":                {Clock, 66600, 0},
		"2024-07-19":                     {Local, unix(2024, 7, 19, 0, 0, 0), 0},
		"2024-07-19 24:00":               {Local, unix(2024, 7, 20, 0, 0, 0), 0},
		"2024-07-19T18:05:00,5":          {Local, evening + 0.5, 0},
		"2024/7/19 18:05":                {Local, evening, 0},
		"19.07.2024 18:05":               {Local, evening, 0},
		"7/19/2024 6:05:00 PM":           {Local, evening, 0},
		"7/19/24 18:05":                  {Local, evening, 0},
		"19 JULY 2024 6:05 p.m.":         {Local, evening, 0},
		"Thurs, Sept 19, 2024":           {Local, unix(2024, 9, 19, 0, 0, 0), 0},
		"2024-07-19 8:05 PM GMT+02:00":   {Zoned, evening, 7200},
		"19-Jul-24 18:05":                {Local, evening, 0},
		"Friday, July 19, 2024, 6:05 PM": {Local, evening, 0},
		"2024-07-19|18:05":               {Local, evening, 0},
		"2024-07-19T00:00:00|18:05":      {Local, evening, 0},
		"20240719|18:05":                 {Local, evening, 0},
		"20240719T180500Z":               {Zoned, evening, 0},
		"2024-07-19T18:05:00Z":           {Zoned, evening, 0},
		"2024-07-19 18:05:00 UTC":        {Zoned, evening, 0},
		"2024-07-19 13:05:00-05":         {Zoned, evening, -18000},
		"2024-07-19 23:35:00 +0530":      {Zoned, evening, 19800},
		"2023-11-05T01:30:00-04:00":      {Zoned, unix(2023, 11, 5, 5, 30, 0), -14400},
		"2023-11-05T01:30:00-05:00":      {Zoned, unix(2023, 11, 5, 6, 30, 0), -18000},
	} {
		if got, err := readTimes(t, Options{}, text); err != nil || got[0] != want {
			t.Errorf("%q: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestNotTimes(t *testing.T) {
	for _, text := range []string{
		"noon", "6:60", "6:5", "6:30:61", ":30", "-0:30", "13:00 PM", "6:30:00.", "2023-02-29", "2024-13-01 06:00",
		"2024-07-19 25:00", "2024-07-19 06:00 CST", "2024-07-19T06:00+25:00", "31/31/2024", "19 Julx 2024", "2024-007-19", "2024-07-19|630",
	} {
		_, err := readTimes(t, Options{}, text)
		wantError(t, err, "line 2, column", "is not a time")
	}
	_, err := readTimes(t, Options{}, "06:30Z")
	wantError(t, err, "zone and no date")
}

func TestDateOrder(t *testing.T) {
	march, april := unix(2024, 3, 4, 0, 0, 0), unix(2024, 4, 3, 0, 0, 0)
	for _, c := range []struct {
		order string
		rows  []string
		want  float64
	}{
		{"dmy", []string{"03/04/2024"}, april},
		{"mdy", []string{"03/04/2024"}, march},
		{"ymd", []string{"24/03/04"}, march},
		{"dmy", []string{"2024-03-04"}, march},
		{"", []string{"03/04/2024", "04/04/2024", "13/04/2024"}, april},
		{"", []string{"03/04/2024", "03/13/2024"}, march},
		{"", []string{"04/04/2024"}, unix(2024, 4, 4, 0, 0, 0)},
	} {
		if got, err := readTimes(t, Options{DateOrder: c.order}, c.rows...); err != nil || got[0].Value != c.want {
			t.Errorf("%v: got %v, %v", c, got, err)
		}
	}
	_, err := readTimes(t, Options{}, "04/04/2024", "03/04/2024 06:00")
	wantError(t, err, "line 3, column 1", "ambiguous", "--date-order dmy for 3 April 2024, or mdy for 4 March 2024")
	_, err = readTimes(t, Options{}, "24/07/19")
	wantError(t, err, "dmy for 24 July 2019", "ymd for 19 July 2024")
	_, err = readTimes(t, Options{}, "13/04/2024", "04/13/2024")
	wantError(t, err, "line 3", "order mdy", "order dmy")
	_, err = readTimes(t, Options{DateOrder: "mdy"}, "13/04/2024")
	wantError(t, err, "not a date in the order mdy")
}
