package pinn

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"github.com/stackpinn/stackpinn/internal/pinn/network"
	"github.com/stackpinn/stackpinn/internal/stored"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/system"
)

var modelKind = stored.Kind{Name: "model", Newest: 3}

// The content of a stored model has networks or a grid. docs/model-format.md describes it.
type (
	commonFile struct {
		Domain     law.Domain         `json:"domain"`
		Centre     float64            `json:"centre"`
		Unit       float64            `json:"unit"`
		Parameters map[string]float64 `json:"parameters"`
		Band       *band              `json:"band,omitempty"`
		Method     Method             `json:"method,omitempty"`
		Grid       *grid              `json:"grid,omitempty"`
		extras
	}

	// extras are for the whole of a model, whatever holds its solution.
	extras struct {
		Bands     *bands     `json:"bands,omitempty"`
		Functions []Function `json:"functions,omitempty"`
		Formulas  []Formula  `json:"formulas,omitempty"`
		Epoch     string     `json:"epoch,omitempty"`
	}

	modelFile struct {
		commonFile
		network.Shape
		Slope       float64       `json:"slope"`
		Gain        *network.Gain `json:"gain,omitempty"`
		Clip        *law.Interval `json:"clip"`
		Viscosities []float64     `json:"viscosities"`
		Weights     []float64     `json:"weights"`
		Lean        *lean         `json:"lean,omitempty"`
		System      *systemFile   `json:"system,omitempty"`

		// The first window of a model that marches has the Whole domain and the Later windows.
		Beside []float64   `json:"beside,omitempty"`
		Whole  *law.Domain `json:"whole,omitempty"`
		Later  []modelFile `json:"later,omitempty"`
	}

	systemFile struct {
		Law        string             `json:"law"` // built in; if empty, the components are the conserved variables
		Components []system.Component `json:"components"`
		Centres    []float64          `json:"centres"`
		Units      []float64          `json:"units"`
		Floor      float64            `json:"floor"`
		Steady     []law.Sampled      `json:"steady,omitempty"`
		// Hollow is the steady part of the first variable alone, as version 2 has it.
		Hollow *law.Sampled `json:"hollow,omitempty"`
	}
)

var scalarComponents = []system.Component{{Name: system.ScalarName}}

// Save writes the model in the format of docs/model-format.md.
//
// A file cannot hold a law of your own. If its components are not its conserved variables, the
// network's components are therefore stored on a grid.
func (m *Model) Save(w io.Writer) error {
	if m.grid == nil && len(m.windows) == 0 {
		return errEmptyModel
	}
	grid := m.grid
	if grid == nil && system.Name(m.windows[0].Law) == "" && !system.ConservesComponents(m.windows[0].Law) {
		grid = m.tabulate()
	}
	if grid != nil {
		f := commonFile{Domain: m.domain, Unit: 1, Parameters: m.parameters, Band: m.band, Method: m.method, Grid: grid}
		f.extras = m.extras()
		if m.band != nil {
			f.Centre, f.Unit = m.band.centre, m.band.unit
		}
		return modelKind.Write(w, 3, f)
	}

	f := m.windows[0].file()
	f.Lean, f.Band, f.extras = m.lean, m.band, m.extras()
	if f.Domain != m.domain {
		f.Whole = &m.domain
	}
	version := f.version()
	for _, later := range m.windows[1:] {
		f.Later = append(f.Later, later.file())
	}
	return modelKind.Write(w, version, f)
}

// The layouts of an epoch, with a zone and without.
const zonedEpoch, localEpoch = "2006-01-02T15:04:05.999999999-07:00", "2006-01-02T15:04:05.999999999"

func (m *Model) extras() extras {
	e := extras{Bands: m.bands, Functions: m.functions, Formulas: m.formulas}
	switch {
	case m.epoch.IsZero():
	case m.epoch.Location() == time.UTC:
		e.Epoch = m.epoch.Format(localEpoch)
	default:
		e.Epoch = m.epoch.Format(zonedEpoch)
	}
	return e
}

func (m *Model) setExtras(e extras) (err error) {
	m.bands, m.functions, m.formulas = e.Bands, e.Functions, e.Formulas
	for _, f := range e.Functions {
		if err := f.validate(); err != nil {
			return err
		}
	}
	if zoned, failure := time.Parse(zonedEpoch, e.Epoch); failure == nil {
		_, offset := zoned.Zone()
		m.epoch = zoned.In(time.FixedZone("", offset))
	} else if e.Epoch != "" {
		m.epoch, err = time.Parse(localEpoch, e.Epoch)
	}
	switch {
	case err != nil || e.Bands == nil:
		return err
	case e.Bands.Grid == nil:
		return errors.New("its bands have no grid")
	}
	return e.Bands.Grid.unpack(m.domain)
}

func (w modelWindow) file() modelFile {
	f := modelFile{
		commonFile: commonFile{Domain: w.Domain, Centre: w.Centres[0], Unit: w.Units[0], Parameters: w.Parameters},
		Shape:      w.Shape,
		Slope:      w.Slope, Gain: w.Gain, Clip: w.Clip, Viscosities: w.Viscosities, Weights: w.Weights,
		Beside: w.beside,
	}
	if w.Outputs > 0 || !slices.Equal(w.Components, scalarComponents) {
		f.System = &systemFile{
			Law: system.Name(w.Law), Components: w.Components,
			Centres: w.Centres, Units: w.Units, Floor: w.Floor, Steady: w.Steady,
		}
	}
	return f
}

// version returns the lowest that can hold the content.
func (f modelFile) version() int {
	switch s := f.System; {
	case f.Bands != nil || f.Functions != nil || f.Formulas != nil || f.Epoch != "":
		return 3
	case s != nil && (s.Steady != nil || f.Whole != nil || f.Outputs == 0 || f.Form != network.Potential):
		return 3
	case s != nil || f.Gain != nil || len(f.Folds) > 0 || f.Whole != nil || f.Lean != nil || f.Band != nil:
		return 2
	}
	return 1
}

// Load reads a model that Save wrote. One that is cut off, altered or of a newer format is an error.
func Load(r io.Reader) (*Model, error) {
	var f modelFile
	if err := modelKind.Read(r, &f); err != nil {
		return nil, err
	}
	m, err := f.model()
	if err != nil {
		return nil, fmt.Errorf("the model is malformed: %w", err)
	}
	return m, nil
}

func (f modelFile) model() (*Model, error) {
	m := &Model{
		method: cmp.Or(f.Method, Network), domain: *cmp.Or(f.Whole, &f.Domain), parameters: f.Parameters,
		grid: f.Grid, lean: f.Lean, band: f.Band,
	}
	if err := cmp.Or(m.domain.Validate(), f.Lean.validate(), f.Band.validate()); err != nil {
		return nil, err
	}
	if err := m.setExtras(f.extras); err != nil {
		return nil, err
	}
	if m.band != nil {
		m.band.centre, m.band.unit = f.Centre, f.Unit
	}
	if m.grid != nil {
		m.names = m.grid.Components
		return m, m.grid.unpack(m.domain)
	}
	if f.Whole == nil && len(f.Later) > 0 {
		return nil, errors.New("it has later windows but no whole domain")
	}

	first, err := f.window()
	if err != nil {
		return nil, err
	}
	m.windows, m.names = []modelWindow{first}, system.Names(first.Law)
	for i, later := range f.Later {
		w, err := later.window()
		if err != nil {
			return nil, fmt.Errorf("its window %d: %w", i+2, err)
		}
		follows := w.Domain.T.Min == m.windows[i].Domain.T.Max
		if !follows || later.Whole != nil || w.Blocks != first.Blocks || len(w.Components) != len(m.names) {
			return nil, fmt.Errorf("its window %d does not follow the one before", i+2)
		}
		m.windows = append(m.windows, w)
	}
	return m, nil
}

func (f modelFile) window() (modelWindow, error) {
	s := cmp.Or(
		f.System,
		&systemFile{Components: scalarComponents, Centres: []float64{f.Centre}, Units: []float64{f.Unit}},
	)
	n := &network.Network{
		Shape:   f.Shape,
		Scaling: network.Scaling{Domain: f.Domain, Centres: s.Centres, Units: s.Units, Steady: s.Steady},
		Weights: f.Weights, Viscosities: f.Viscosities, Parameters: f.Parameters,
		Law: &system.Custom{Variables: s.Components}, Floor: s.Floor, Components: s.Components, Clip: f.Clip,
		Slope: f.Slope, Gain: f.Gain,
	}
	if s.Hollow != nil && len(s.Components) > 0 {
		n.Steady = slices.Repeat([]law.Sampled{{Knots: []float64{0}, Values: []float64{0}}}, len(s.Components))
		n.Steady[0] = *s.Hollow
	}
	if s.Law != "" {
		built, err := builtInLaw(s.Law, f.Parameters)
		if err != nil {
			return modelWindow{}, err
		}
		n.Law = system.WithFloor(built, s.Floor)
	}
	if f.Beside != nil && len(f.Beside) != 2*len(s.Components) {
		return modelWindow{}, errors.New("it does not have each component beside a window")
	}
	return modelWindow{n, f.Beside}, n.Build()
}

func builtInLaw(name string, parameters map[string]float64) (system.Law, error) {
	var params []law.Param
	for _, key := range slices.Sorted(maps.Keys(parameters)) {
		if slices.Contains(system.ParamNames(name), key) {
			params = append(params, law.Param{Name: key, Value: parameters[key]})
		}
	}
	return system.New(name, params)
}
