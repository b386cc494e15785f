package traffic

import (
	"crypto/sha256"
	"fmt"
	"math"
	"strings"

	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/sensor"
)

// fingerprint returns format 1's digest, a hyphen, and a digest of what has come to matter since.
func fingerprint(set *sensor.Set, settings Settings) string {
	hash := sha256.New()
	for _, r := range set.Readings {
		stored.WriteBits(hash, r.Time, r.Position)
		for _, v := range []float64{r.Flow, r.Occupancy} {
			if math.IsNaN(v) {
				v = -1 // NaN has many spellings
			}
			stored.WriteBits(hash, v)
		}
	}
	road := localLayout(settings.Layout, 0)
	for _, lanes := range road.Lanes {
		stored.WriteBits(hash, lanes.From, float64(lanes.Count))
	}
	for _, ramp := range road.Ramps {
		fmt.Fprintln(hash, ramp.Off, len(ramp.Counts))
		stored.WriteBits(hash, ramp.At)
		for _, r := range ramp.Counts {
			stored.WriteBits(hash, r.Time, r.Flow)
		}
	}
	return format1Fingerprint(set, settings.Steps) + "-" + stored.Digest(hash.Sum(nil), settings.VehicleLength)
}

// format1Fingerprint digests the samples as they are read. The names in it are part of that format.
func format1Fingerprint(set *sensor.Set, steps int) string {
	s := survey{probes: set.Probes, interval: set.Interval, domain: domainOf(set)}
	s.samples = samplesOf(set.Readings, s.domain.T.Min, s.domain.X.Min)
	s.coarsen()
	var samples strings.Builder
	for i, u := range s.samples {
		if i > 0 {
			samples.WriteString(", ")
		}
		fmt.Fprintf(&samples, "traffic.sample{t:%#v, x:%#v, value:[4]float64{%#v, %#v, %#v, NaN}, doubt:1}", u.t, u.x, u.value[speed], u.value[density], u.value[flow])
	}
	return stored.Digest(steps, stored.Domain(s.domain), s.probes, s.interval, stored.Text("[]traffic.sample{"+samples.String()+"}"))
}

// methodVersion rises with any change that makes earlier windows unfit to join new ones.
const methodVersion = 2

// fitDigest identifies what windows share. It has five digits of each
// hyperparameter, so that machines that round differently can share the work.
func (p *Plan) fitDigest() string {
	r := &p.road
	covariances := append([]gp.Covariance{r.Speed}, r.States...)
	if r.Jam != nil {
		covariances = append(covariances, r.Jam.Speed)
	}
	if r.Rates != nil {
		covariances = append(covariances, r.Rates.Covariances...)
	}
	return stored.Digest(methodVersion, len(p.subdomains), fmt.Sprintf("%.5g", covariances))
}
