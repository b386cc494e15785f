package traffic

import (
	"math"

	"gonum.org/v1/gonum/optimize"

	"github.com/stackpinn/stackpinn/lwr"
)

const (
	// jamShare is the share of the free speed below which traffic is in a queue.
	jamShare = 0.6
	// slowestRoad, in km/h, stands for the free speed if no readings are that fast:
	// they are more likely from a jam than from a slow road.
	slowestRoad = 70
	// usualSmoothing is also the one that the law uses. The fitted one mostly
	// measures scatter, and would slow waves that really keep their speed.
	usualSmoothing = 0.1
)

// A diagram is the fitted smooth triangle, in km/h and veh/km.
type diagram struct {
	FreeSpeed  float64 `json:"free_speed"`
	WaveSpeed  float64 `json:"wave_speed"`
	JamDensity float64 `json:"jam_density"` // zero unless the readings determine it
	Smoothing  float64 `json:"smoothing"`
	Jammed     bool    `json:"jammed"` // whether the readings hold a jam
}

// fitDiagram fits the diagram whose jam waves have the given speed. Timing them
// between sensors is far surer than the slope of a scatter plot. Where they could
// not be timed, the jammed branch stays unknown.
func fitDiagram(samples []sample, waveSpeed float64, timed bool) diagram {
	const fewest = 10 // samples that make a jam
	d := diagram{FreeSpeed: freeSpeedOf(samples), WaveSpeed: waveSpeed, Smoothing: usualSmoothing}
	jammed := filter(samples, func(s sample) bool { return s.value[speed] < d.queueSpeed() })
	d.Jammed = timed && len(jammed) >= fewest
	if jammed = having(jammed, density); d.Jammed && len(jammed) >= fewest {
		jams := make([]float64, len(jammed))
		for i, s := range jammed {
			jams[i] = s.value[density] * (1 + s.value[speed]/waveSpeed)
		}
		d.JamDensity = quantile(0.5, jams)
	}
	if d.JamDensity > 0 {
		d.refine(having(samples, density))
	}
	return d
}

// freeSpeedOf returns the usual speed among the fastest samples.
func freeSpeedOf(samples []sample) float64 {
	fastest := quantile(0.98, column(samples, speed))
	free := filter(samples, func(s sample) bool { return s.value[speed] >= 0.85*fastest })
	return max(quantile(0.5, column(free, speed)), 1)
}

// refine adjusts all but the wave speed for the least absolute error in speed.
func (d *diagram) refine(samples []sample) {
	const most = 5000
	start := *d
	adjust := func(logs []float64) {
		d.FreeSpeed, d.JamDensity = start.FreeSpeed*math.Exp(logs[0]), start.JamDensity*math.Exp(logs[1])
		d.Smoothing = min(start.Smoothing*math.Exp(logs[2]), 0.5)
	}
	misfit := func(logs []float64) float64 {
		adjust(logs)
		triangle, count, total := d.triangle(), min(len(samples), most), 0.0
		for i := range count {
			s := samples[i*len(samples)/count]
			total += math.Abs(triangle.Speed(min(s.value[density], d.JamDensity)) - s.value[speed])
		}
		// The small cost of moving settles what the samples leave open.
		return total/float64(count)/start.FreeSpeed + 0.05*logs[0]*logs[0] + 0.002*logs[2]*logs[2]
	}
	best := make([]float64, 3)
	if result, err := optimize.Minimize(optimize.Problem{Func: misfit}, best, &optimize.Settings{FuncEvaluations: 200}, &optimize.NelderMead{}); err == nil {
		best = result.X
	}
	adjust(best)
}

func (d diagram) queueSpeed() float64 { return jamShare * max(d.FreeSpeed, slowestRoad) }

func (d diagram) triangle() lwr.Triangular {
	return lwr.Triangular{FreeSpeed: d.FreeSpeed, WaveSpeed: d.WaveSpeed, JamDensity: d.JamDensity, Smoothing: d.Smoothing}
}

// characteristic returns the speed c = dq/dk at which a disturbance travels in
// traffic of speed v. It does not depend on the jam density, so LWR can be
// written for speed alone: v_t + c(v) v_x = 0.
func (d diagram) characteristic(v float64) float64 {
	const round = usualSmoothing * usualSmoothing
	free := max(d.FreeSpeed, slowestRoad)
	v = min(v, free)
	slack := free - v
	return v - ((d.WaveSpeed+v)*slack+round*v*v)*slack/((1-round)*slack*slack+round*free*free)
}
