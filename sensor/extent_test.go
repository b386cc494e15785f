package sensor

import (
	"fmt"
	"strings"
	"testing"
)

func TestDoubtfulExtent(t *testing.T) {
	for _, test := range []struct {
		spacing     float64
		extra, want string
	}{
		{500, "", ""},
		{500, "9000,500,80", ""},
		{0.5, "", "the road is only 0.5 m long; check that Format.Position is in m"},
		{500, "-99999,0,80", "times such as -99999, far from all the others"},
		{500, "30,999999,80", "positions, such as 999999 m, hardly recur"},
	} {
		lines := []string{native, test.extra}
		for i := range 80 {
			lines = append(lines, fmt.Sprintf("%d,%g,%d", i/2*30, float64(i%2)*test.spacing, 90+i%7))
		}
		warnings := strings.Join(warnings(read(t, Format{}, lines...)), "\n")
		if mentions(t, warnings, test.want); test.want == "" && warnings != "" {
			t.Errorf("with %q: %s", test.extra, warnings)
		}
	}
}
