package xlsx

import "testing"

func TestNumberFormats(t *testing.T) {
	const morning = 6.5 / 24
	for _, c := range []struct {
		number float64
		want   string // empty for a plain number
		codes  []string
	}{
		{morning, "06:30:00.000", []string{
			"h.mm", "hhmm", "h AM/PM", "h:mm a/p", "HH:MM", `h"h"mm`, `hh\hmm`, "[h]", "mm:ss.0", "ss.000", `h"時"mm"分"`,
			"[$-F400]h:mm:ss\\ AM/PM", "[$-x-systime]h:mm", "[Blue]h:mm;@", `h:mm" 100%"`, "[<1]h:mm;0", "yyyy-mm-dd hh:mm",
		}},
		{1 + morning, "30:30:00.000", []string{"[h]:mm", "[mm]:ss", "[s]", "d hh:mm"}},
		{-morning, "-06:30:00.000", []string{"[h]:mm", "h:mm;-h:mm"}},
		{45482 + morning + 0.25/86400, "2024-07-09T06:30:00.25", []string{
			"yyyymmdd", "dddd", "mmm yy", "h:mm", `yyyy"年"m"月"d"日"`, `[$-407]d\.\ mmmm`, `[$-411]ggge"年"m"月"`, "yyyy-mm-ddThh:mm:ss",
		}},
		{45482.9999999999, "2024-07-10T00:00:00", []string{"yyyy-mm-dd"}},
		{1720522830, "", []string{"yyyy-mm-dd"}},
		{0.125, "12.5%", []string{"0%", "0.0%_)", `0.0\ %`, "%0", `0%" full"`, "[Red]#,##0.00%", "0.0%;(0.0%)", "[<1]0%;0", `"a;b"0%`, "[>=1]0;0%"}},
		{0, "0%", []string{`0%;-0%;"-"`, "0%;;"}},
		{-0.125, "-12.5%", []string{"0;0%", "0;0%;0"}},
		{12.5, "", []string{
			"", "General", "GENERAL", "@", ";;;", `0.0"%"`, `0.0\%`, `0.0" %"`, `0"% full"`, "0_%", `0.0" km/h"`, `0\ \m\p\h`, "0.0 km/h",
			`"Mar "0`, `00":"00`, `0"-"0"-"0`, "0.00E+00", "# ?/?", "[Red]0.0", "[Color10]0", "[$€-407]0.00", "[$USD] 0", `General" days"`,
			"[<1]0%;0", "0;0%",
		}},
	} {
		for _, code := range c.codes {
			if got := parseFormat(code).text(c.number, false); got != c.want {
				t.Errorf("%v as %s: got %q, want %q", c.number, code, got, c.want)
			}
		}
	}
}
