package traffic

import (
	"errors"
	"io"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/stored"
)

var modelKind = stored.Kind{Name: "road-model", Newest: 2}

// storedModel is the content of a model file; docs/road-model-format.md describes it.
type storedModel struct {
	road
	Windows []window `json:"windows"`
}

// Save writes the model in a versioned format that [Load] reads back exactly.
func (m *Model) Save(w io.Writer) error {
	version := 2
	if m.road.Speed.Standing == (gp.Kernel{}) { // only one that was loaded from format 1
		version = 1
	}
	return modelKind.Write(w, version, storedModel{m.road, m.windows})
}

// Load reads a model. A file that is cut off, altered or newer is an error.
func Load(r io.Reader) (*Model, error) {
	var s storedModel
	if err := modelKind.Read(r, &s); err != nil {
		return nil, err
	}
	if !s.wellFormed() {
		return nil, errors.New("the road-model is malformed: its sizes do not agree; restore it from a copy or train again")
	}
	return &Model{road: s.road, windows: s.Windows}, nil
}

// wellFormed reports whether the model can be evaluated.
func (s *storedModel) wellFormed() bool {
	const mostBlocks, mostLayers, mostWidth = 16, 16, 1024
	a := s.Architecture
	if a.Blocks < 0 || a.Blocks > mostBlocks || len(a.Hidden) == 0 || len(a.Hidden) > mostLayers ||
		slices.Min(a.Hidden) < 1 || slices.Max(a.Hidden) > mostWidth || len(s.Windows) == 0 {
		return false
	}
	params, rates := a.stack(new(inputs)).Len(), 0
	if s.Rates != nil {
		if rates = len(s.Rates.Covariances); rates != 1+len(s.States) || len(s.Rates.X) != len(s.Rates.Shares) {
			return false
		}
	}
	return s.Band.wellFormed() && s.Correction.wellFormed() && (len(s.States) == 2 || len(s.States)+len(s.Fronts) == 0) && every(s.Fronts, (*front).wellFormed) && every(s.Stations, (*stationFactor).wellFormed) &&
		every(s.Windows, func(w *window) bool {
			return len(w.Params) == params && len(w.States) == len(s.States) && len(w.Rates) == rates &&
				every(slices.Concat([]gp.Mean{w.Speed, w.Jam, w.Excess}, w.States, w.Rates), (*gp.Mean).WellFormed)
		})
}

func every[T any](values []T, holds func(*T) bool) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !holds(&v) })
}
