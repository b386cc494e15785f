package traffic

import (
	"context"

	"github.com/stackpinn/stackpinn/field"
	"github.com/stackpinn/stackpinn/internal/road/baseline"
	. "github.com/stackpinn/stackpinn/internal/road/roadtest"
	"github.com/stackpinn/stackpinn/internal/road/series"
	"github.com/stackpinn/stackpinn/sensor"
)

func planOf(set *sensor.Set, steps int) *Plan {
	return Must(NewPlan(context.Background(), set, Settings{Steps: steps, Threads: 1}))
}

func modelOf(set *sensor.Set, steps int) *Model {
	return Must(planOf(set, steps).Train(context.Background(), Hooks{}))
}

func scoreOf(e series.Estimator, truth []sensor.Reading) baseline.Errors {
	points := make([]field.Point, len(truth))
	for i, r := range truth {
		points[i] = field.Point{T: r.Time, X: r.Position}
	}
	return baseline.Score(Predict(e, points...), truth)
}
