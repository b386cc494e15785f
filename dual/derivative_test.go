package dual

import (
	"fmt"
	"strings"
	"testing"
)

func TestALayoutHoldsOnlyWhatItsChainRulesNeed(t *testing.T) {
	for want, wanted := range map[string][]Derivative{
		"[u]":                    nil,
		"[u u_x u_t u_xx]":       {T, XX},
		"[u u_x u_t u_xx u_xxx]": {XXX, T, X},
		"[u u_x u_y u_t Δu]":     {Laplacian, T, Y, X},
		"[u u_z u_t u_tz]":       {T + Z},
	} {
		if got, err := NewLayout(wanted...); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%v gives %v, %v; want %s", wanted, got, err, want)
		}
	}
	for _, d := range []Derivative{5 * X, XX + Y, Laplacian + T, 2 * Laplacian} {
		if _, err := NewLayout(d); err == nil || !strings.Contains(err.Error(), d.String()) {
			t.Errorf("%v gives the error %v", d, err)
		}
	}
}

func TestTheFourthDerivativeHasFaaDiBrunosWeights(t *testing.T) {
	l, _ := NewLayout(XXXX)
	const want = "[{1 [4]} {4 [1 3]} {3 [2 2]} {6 [1 1 2]} {1 [1 1 1 1]}]"
	if got := fmt.Sprint(l.ChainRule(XXXX)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
