package traffic

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/stackpinn/stackpinn/internal/road/band"
	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/kriging"
	"github.com/stackpinn/stackpinn/notice"
)

// Hooks let a caller follow training and continue it later, with the same bits
// as an unbroken run. Any may be nil. Windows count from 0.
type Hooks struct {
	// Save keeps a window's checkpoint, in place of any earlier one. It is called
	// when the window is finished or interrupted, and at least every tenth of the
	// whole run. Load returns the last one, or nil if there is none. Both are
	// called from several goroutines at once.
	Save func(window int, checkpoint []byte) error
	Load func(window int) ([]byte, error)

	// Outdated is told of a window whose checkpoint comes from another version of
	// the method. Training goes on from its weights. It is called as Load is.
	Outdated func(window int)

	// Finished is told of each finished window, and how many of its steps came
	// from a checkpoint. Calls do not overlap.
	Finished func(window, resumedSteps int)
}

// Train trains all windows and returns the model. If ctx ends first, it returns
// its error.
func (p *Plan) Train(ctx context.Context, hooks Hooks) (*Model, error) {
	windows, err := p.train(ctx, func(int) bool { return true }, hooks)
	if err != nil {
		return nil, err
	}
	readings := p.fit.Survey
	m := &estimate.Model{Road: p.fit.Road, Windows: windows, Threads: p.settings.Threads}
	m.Road.Notices = p.Notices()
	if n := len(slices.DeleteFunc(slices.Clone(windows), func(w estimate.Window) bool { return !w.Diverged })); n > 0 {
		m.Road.Notices.Notef(notice.UntrainedWindows,
			"training diverged in %d of %d windows, which keep their first guess", n, len(windows))
	}
	if p.regimes != nil {
		p.regimes.Place(ctx, readings, m)
	}
	if m.Road.Band, err = band.Fit(ctx, p.fit, m); err != nil {
		return nil, err
	}
	if !readings.Probes && ctx.Err() == nil {
		kriging.AgreeWithStations(readings, m)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return &Model{*m}, nil
}

// TrainShare trains only the windows that owns accepts, for hooks.Save to keep.
// Once every window is saved, by any machines, [Plan.Train] only loads them.
func (p *Plan) TrainShare(ctx context.Context, owns func(window int) bool, hooks Hooks) error {
	_, err := p.train(ctx, owns, hooks)
	return err
}

func (p *Plan) train(ctx context.Context, owns func(int) bool, hooks Hooks) ([]estimate.Window, error) {
	windows := make([]estimate.Window, p.Windows())
	var reporting sync.Mutex
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(p.fit.Survey.Threads)
	for i := range windows {
		if !owns(i) {
			continue
		}
		workers.Go(func() error {
			resumed, err := p.finishWindow(ctx, i, &windows[i], hooks)
			if err == nil && hooks.Finished != nil {
				reporting.Lock()
				defer reporting.Unlock()
				hooks.Finished(i, resumed)
			}
			return err
		})
	}
	return windows, workers.Wait()
}
