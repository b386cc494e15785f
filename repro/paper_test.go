package repro_test

import (
	"fmt"
	"math"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"github.com/stackpinn/stackpinn/internal/numerics/kernel"
	"github.com/stackpinn/stackpinn/pinn"
	"github.com/stackpinn/stackpinn/repro"
)

// margin is how far an error may lie above the paper's, or to either side of the one measured before.
const margin = 0.25

// TestTableI trains road 1's entries of Table I at full length.
func TestTableI(t *testing.T) {
	if testing.Short() {
		t.Skip("trains for minutes")
	}
	if reason := whySlow(); reason != "" {
		t.Logf("%s: running a shorter check in place of the paper's 15,000 steps", reason)
		checkLearning(t)
		return
	}
	runs := []repro.Run{ // longest first
		roadRun(t, repro.Interior, 5), roadRun(t, repro.Interior, 3), roadRun(t, repro.Interior, 1),
		roadRun(t, repro.Boundary, 0), roadRun(t, repro.Interior, 0),
	}
	measured := []float64{0.0320, 0.0329, 0.0347, 0.1256, 0.0485} // by `stackpinn repro`, in that order
	errors := make([]float64, len(runs))
	t.Cleanup(func() { // after the subtests, some of which -run may have left out
		vanilla := errors[len(runs)-1]
		for i, run := range runs {
			if run.Blocks >= 3 && vanilla > 0 && errors[i] >= vanilla {
				t.Errorf("%d blocks scored %.4f, no better than the vanilla network's %.4f", run.Blocks, errors[i], vanilla)
			}
		}
	})
	for i, run := range runs {
		t.Run(fmt.Sprintf("%s/n=%d", run.Protocol, run.Blocks), func(t *testing.T) {
			t.Parallel()
			paper, _ := repro.PaperError(run.Blocks)
			model := trained(t, run, 1)
			stages := run.Scenario.Score(model)
			errors[i] = stages[run.Blocks]
			t.Logf("stage errors %.4f, α %.3f; the paper has %.4f", stages, model.Alphas(), paper)

			if !(errors[i] <= (1+margin)*paper) {
				t.Errorf("the error is %.4f, over %g times the paper's %.4f", errors[i], 1+margin, paper)
			}
			if math.Abs(errors[i]-measured[i]) > margin*measured[i] {
				t.Errorf("the error is %.4f, want about %.4f", errors[i], measured[i])
			}
			if run.Blocks > 0 && (slices.Min(model.Alphas()) < 0.01 || errors[i] > 0.95*stages[run.Blocks-1]) {
				t.Error("a block has died, or the last one adds nothing")
			}
		})
	}
}

// checkLearning asks only that short runs do much better than a constant.
func checkLearning(t *testing.T) {
	for _, c := range []struct {
		protocol      repro.Protocol
		blocks, steps int
		most          float64
	}{
		{repro.Interior, 3, 200, 0.15},
		{repro.Interior, 0, 500, 0.15},
		{repro.Boundary, 0, 1000, 0.22},
	} {
		t.Run(fmt.Sprintf("%s/n=%d/steps=%d", c.protocol, c.blocks, c.steps), func(t *testing.T) {
			t.Parallel()
			run := roadRun(t, c.protocol, c.blocks)
			run.Steps = c.steps
			got := run.Scenario.Score(trained(t, run, 1))[c.blocks]
			t.Logf("error %.4f", got)
			if !(got <= c.most) {
				t.Errorf("the error is %.4f, want at most %g", got, c.most)
			}
		})
	}
}

// whySlow says why full runs would outlast the test's time-out, or nothing if they would not.
func whySlow() string {
	if kernel.Active() == kernel.Portable {
		return "portable kernels"
	}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return "race detector"
	}
	// Real vector units do over 10 GFLOP/s, and emulated ones well under 2. The
	// best of many short bursts does not depend on the machine's load.
	for range 100 {
		start := time.Now()
		if flops := kernel.Peak(10_000); float64(flops) > 2e9*time.Since(start).Seconds() {
			return ""
		}
	}
	return "emulated processor"
}

func trained(t *testing.T, run repro.Run, threads int) *pinn.Model {
	t.Helper()
	result, err := run.Train(t.Context(), threads, pinn.Hooks{})
	if err != nil {
		t.Fatal(err)
	}
	return result.Model
}
