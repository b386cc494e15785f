package main

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func output(name string, nanoseconds ...int) (text []byte) {
	for _, ns := range nanoseconds {
		text = fmt.Appendf(text, "cpu: any\nBenchmark%s-2 \t 10\t %d ns/op\t 1.5 GFLOP/s\nPASS\n", name, ns)
	}
	return text
}

func TestSlowdowns(t *testing.T) {
	before := output("Step", 1000, 1002, 998, 1001, 999)
	for name, c := range map[string]struct {
		after []byte
		want  []string
	}{
		"slower":           {output("Step", 1200, 1202, 1198, 1201, 1199), []string{"Step-2 by 20 %"}},
		"faster":           {output("Step", 800, 802, 798, 801, 799), nil},
		"within tolerance": {output("Step", 1030, 1032, 1028, 1031, 1029), nil},
		"noise":            {output("Step", 900, 1500, 950, 1400, 1300), nil},
		"new benchmark":    {append(output("Other", 5000, 5001, 5002, 5003, 5004), before...), nil},
	} {
		got, err := slowdowns(before, c.after, 0.05)
		if diff := cmp.Diff(c.want, got); diff != "" || err != nil {
			t.Errorf("%s: error %v, and\n%s", name, err, diff)
		}
	}
}

func TestNothingToCompareIsAnError(t *testing.T) {
	if _, err := slowdowns(output("Step", 1000), output("Other", 1000), 0.05); err == nil {
		t.Error("no error")
	}
}
