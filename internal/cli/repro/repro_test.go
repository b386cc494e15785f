package repro

import (
	"testing"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/repro"
)

// This is the first release's digest of `repro --compare --no-physics`, which
// has every protocol and method.
func TestTheFingerprintIsThatOfFormat1(t *testing.T) {
	scenarios, err := loadScenarios(t.Context(), nil, table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	plan := repro.DefaultPlan(scenarios.list...)
	plan.Compare, plan.NoPhysics = true, true
	runs, err := plan.Runs()
	if err != nil {
		t.Fatal(err)
	}
	if got, want := fingerprint(scenarios.fingerprints, runs), "5437979be216e301ce1639565cd1083c33c98e0151f92fd6102f2e0c363745e1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
