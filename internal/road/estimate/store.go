package estimate

import (
	"errors"
	"io"
	"slices"

	"github.com/stackpinn/stackpinn/internal/numerics/gp"
	"github.com/stackpinn/stackpinn/internal/stored"
)

var modelKind = stored.Kind{Name: "road-model", Newest: 3}

// storedModel is the content of a model file; docs/road-model-format.md describes it.
type storedModel struct {
	Road
	Windows []Window `json:"windows"`
}

// Save writes the model in the newest format, which holds all that the earlier ones did.
func (m *Model) Save(w io.Writer) error {
	return stored.WriteWithList(w, modelKind, m.Road, "windows", m.Windows)
}

// Load reads what Save wrote, in any release.
func Load(r io.Reader) (Model, error) {
	var s storedModel
	if err := modelKind.Read(r, &s); err != nil {
		return Model{}, err
	}
	if !s.wellFormed() {
		return Model{}, errors.New("the road-model is malformed: its sizes do not agree; " +
			"restore it from a copy or train again")
	}
	return Model{Road: s.Road, Windows: s.Windows}, nil
}

// wellFormed reports whether the model can be evaluated.
func (s *storedModel) wellFormed() bool {
	const mostBlocks, mostLayers, mostWidth = 16, 16, 1024
	a := s.Architecture
	if a.Blocks < 0 || a.Blocks > mostBlocks || len(a.Hidden) == 0 || len(a.Hidden) > mostLayers ||
		slices.Min(a.Hidden) < 1 || slices.Max(a.Hidden) > mostWidth || len(s.Windows) == 0 {
		return false
	}
	params, rates := a.Stack(new(Inputs)).Len(), 0
	if s.Rates != nil {
		rates = len(s.Rates.Covariances)
		if rates != 1+len(s.States) || len(s.Rates.X) != len(s.Rates.Shares) {
			return false
		}
	}
	return s.Band.wellFormed() && s.Correction.wellFormed() &&
		(len(s.States) == 2 || len(s.States)+len(s.Fronts) == 0) && every(s.Fronts, (*Front).wellFormed) &&
		every(s.Stations, (*StationFactor).wellFormed) &&
		every(s.Windows, func(w *Window) bool {
			return len(w.Params) == params && len(w.States) == len(s.States) && len(w.Rates) == rates &&
				every(slices.Concat([]gp.Mean{w.Speed, w.Jam, w.Excess}, w.States, w.Rates), (*gp.Mean).WellFormed)
		})
}

func every[T any](values []T, holds func(*T) bool) bool {
	return !slices.ContainsFunc(values, func(v T) bool { return !holds(&v) })
}
