package repro_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/repro"
	"github.com/stackpinn/stackpinn/stack"
)

var simulated = sync.OnceValues(func() ([]*repro.Scenario, error) { return repro.Roads(context.Background()) })

func roads(t *testing.T) []*repro.Scenario {
	t.Helper()
	scenarios, err := simulated()
	if err != nil {
		t.Fatal(err)
	}
	return scenarios
}

// roadRun returns a run of the default plan on road 1.
func roadRun(t *testing.T, protocol repro.Protocol, blocks int) repro.Run {
	t.Helper()
	return repro.Run{Protocol: protocol, Method: repro.StackedResidual, Blocks: blocks, Scenario: roads(t)[0], Seed: 1, Steps: repro.DefaultPlan().Steps}
}

func TestRunsKeepWhatThePaperStates(t *testing.T) {
	runs, err := repro.DefaultPlan(roads(t)...).Runs()
	if err != nil || len(runs) != 32 {
		t.Fatalf("got %d runs and %v, want 32", len(runs), err)
	}
	for _, run := range runs {
		got := run.Settings()
		want := pinn.Settings{
			Form: pinn.Strong, Blocks: run.Blocks, BaseWidths: []int{30, 30, 30}, BlockWidths: []int{40, 40, 40},
			Penalty: stack.Penalty{Weight: 1, Power: 2}, Optimizer: pinn.Adam, Steps: 15_000, Seed: 1,
		}
		if run.Protocol == repro.Interior {
			want.Penalty = stack.Penalty{Weight: 1 / float64(max(run.Blocks, 1)), Power: 4}
		}
		// The viscosities have their own test.
		unstated := cmpopts.IgnoreFields(want, "Viscosities", "Start", "Lambda", "Rate", "FinalRate", "PhysicsPoints", "DataPoints")
		if diff := cmp.Diff(want, got, unstated); diff != "" || got.Lambda < 0.001 {
			t.Errorf("%s with %d blocks has λ = %g, and departs from the paper by:\n%s", run.Protocol, run.Blocks, got.Lambda, diff)
		}
	}
}

func TestViscositiesAreThePapers(t *testing.T) {
	if testing.Short() {
		t.Skip("builds a verdict for each model")
	}
	for _, protocol := range repro.DefaultPlan().Protocols {
		for i, road := range roads(t) {
			want := [][]float64{{0.1, 0}, {0.1, 0}, {0.1, 0.1 * 8 / 9, 0.1 * 5 / 9, 0}, {0}}[i]
			run := roadRun(t, protocol, len(want)-1)
			run.Scenario, run.Steps = road, 1
			if got := trained(t, run, 1).Viscosities(); !cmp.Equal(got, want, cmpopts.EquateApprox(1e-3, 0)) {
				t.Errorf("%s on %s has the viscosities %v, want %v", protocol, road.Name, got, want)
			}
		}
	}
}

func TestNetworkSeesOnlyTheProtocolsReadings(t *testing.T) {
	for protocol, want := range map[repro.Protocol]struct{ onEdge, inside int }{
		repro.Boundary: {onEdge: 500 + 2*200},
		repro.Interior: {inside: 100 * 99},
	} {
		run := roadRun(t, protocol, 0)
		p, truth := run.Problem(), run.Scenario.Truth
		if p.Initial != nil || p.Left != nil || p.Right != nil {
			t.Errorf("%s gives the network a condition", protocol)
		}
		onEdge := 0
		for _, r := range p.Readings {
			if r.T == 0 || r.X == truth.X[0] || r.X == truth.X[len(truth.X)-1] {
				onEdge++
			}
		}
		if inside := len(p.Readings) - onEdge; onEdge != want.onEdge || inside != want.inside {
			t.Errorf("%s has %d readings on the edge and %d inside, want %+v", protocol, onEdge, inside, want)
		}
	}
}

func TestBaselinesDifferOnlyInTheirNetwork(t *testing.T) {
	for _, protocol := range repro.DefaultPlan().Protocols {
		for method, change := range map[repro.Method]func(*pinn.Settings){
			repro.Howard:      func(s *pinn.Settings) { s.Howard = true },
			repro.DeepVanilla: func(s *pinn.Settings) { s.BaseWidths = slices.Repeat([]int{40}, 9) },
			repro.NoPhysics:   func(s *pinn.Settings) { s.Lambda = 0 },
		} {
			run := roadRun(t, protocol, 0)
			want := run.Settings()
			change(&want)
			run.Method = method
			if diff := cmp.Diff(want, run.Settings()); diff != "" {
				t.Errorf("%s under %s:\n%s", method, protocol, diff)
			}
		}
	}
}

func TestPlanListsEachRunOnce(t *testing.T) {
	road := roads(t)[0]
	plan := repro.DefaultPlan(road, road)
	plan.Protocols, plan.Blocks = []repro.Protocol{repro.Boundary, repro.Boundary}, []int{5, 0, 5}
	plan.Compare, plan.NoPhysics = true, true
	runs, err := plan.Runs()
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range runs {
		got = append(got, fmt.Sprint(r.Method, " ", r.Blocks))
	}
	want := []string{
		"stacked-residual 0", "stacked-residual 3", "stacked-residual 5", "deep-vanilla 0", "howard 3",
		"no-physics 0", "no-physics 3", "no-physics 5",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadPlansAreErrors(t *testing.T) {
	for want, change := range map[string]func(*repro.Plan){
		"no runs":          func(p *repro.Plan) { p.Scenarios = nil },
		"no scenario":      func(p *repro.Plan) { p.Scenarios = []*repro.Scenario{nil} },
		"unknown protocol": func(p *repro.Plan) { p.Protocols = []repro.Protocol{"both"} },
		"blocks is 33":     func(p *repro.Plan) { p.Blocks = []int{33} },
		"seeds is 0":       func(p *repro.Plan) { p.Seeds = 0 },
		"steps is 0":       func(p *repro.Plan) { p.Steps = 0 },
	} {
		plan := repro.DefaultPlan(roads(t)...)
		change(&plan)
		if _, err := plan.Runs(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
