package capacity

import (
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/stackpinn/stackpinn/internal/road/estimate"
	"github.com/stackpinn/stackpinn/internal/road/series"
)

// FitDiagram fits the diagram whose jam waves have the given speed. Timing them
// between sensors is far surer than the slope of a scatter plot. Where they could
// not be timed, the jammed branch stays unknown.
func FitDiagram(samples []*series.Sample, waveSpeed float64, timed bool) estimate.Diagram {
	const fewest = 10 // samples that make a jam
	d := estimate.Diagram{
		FreeSpeed: series.FreeSpeedOf(samples), WaveSpeed: waveSpeed, Smoothing: estimate.UsualSmoothing,
	}
	jammed := series.Filter(samples, func(s *series.Sample) bool { return s.Value[series.Speed] < d.QueueSpeed() })
	d.Jammed = timed && len(jammed) >= fewest
	jammed = series.Having(jammed, series.Density)
	if d.Jammed && len(jammed) >= fewest {
		jams := make([]float64, len(jammed))
		for i, s := range jammed {
			jams[i] = s.Value[series.Density] * (1 + s.Value[series.Speed]/waveSpeed)
		}
		d.JamDensity = series.Quantile(0.5, jams)
	}
	if d.JamDensity > 0 {
		refine(&d, series.Having(samples, series.Density))
	}
	return d
}

// refine adjusts all but the wave speed for the least absolute error in speed.
func refine(d *estimate.Diagram, samples []*series.Sample) {
	const most = 5000
	start := *d
	adjust := func(logs []float64) {
		d.FreeSpeed, d.JamDensity = start.FreeSpeed*math.Exp(logs[0]), start.JamDensity*math.Exp(logs[1])
		d.Smoothing = min(start.Smoothing*math.Exp(logs[2]), 0.5)
	}
	misfit := func(logs []float64) float64 {
		adjust(logs)
		triangle, count, total := d.Triangle(), min(len(samples), most), 0.0
		for i := range count {
			s := samples[i*len(samples)/count]
			total += math.Abs(triangle.Speed(min(s.Value[series.Density], d.JamDensity)) - s.Value[series.Speed])
		}
		// The small cost of moving settles what the samples leave open.
		return total/float64(count)/start.FreeSpeed + 0.05*logs[0]*logs[0] + 0.002*logs[2]*logs[2]
	}
	best := make([]float64, 3)
	if result, err := optimize.Minimize(optimize.Problem{Func: misfit}, best,
		&optimize.Settings{FuncEvaluations: 200}, &optimize.NelderMead{}); err == nil {
		best = result.X
	}
	adjust(best)
}
