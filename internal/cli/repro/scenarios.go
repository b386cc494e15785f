package repro

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/stackpinn/stackpinn/internal/input/problem"
	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/internal/testbed/roads"
	"github.com/stackpinn/stackpinn/law"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/repro"
)

// A scenarioSet is what the --scenario flags name.
type scenarioSet struct {
	list         []*repro.Scenario
	fingerprints []string
	paths        []string // of the files read
	notices      notice.List
}

// loadScenarios simulates the given built-in roads and problem files, or else all the roads.
func loadScenarios(ctx context.Context, sources []string, tables table.Options) (*scenarioSet, error) {
	var builtIn []string
	for i := range roads.Count {
		builtIn = append(builtIn, roads.Name(i+1))
	}
	if len(sources) == 0 {
		sources = builtIn
	}
	set := new(scenarioSet)
	for i, source := range sources {
		var err error
		switch road := slices.Index(builtIn, source) + 1; {
		case slices.Contains(sources[:i], source):
		case road > 0:
			err = set.add(ctx, source, source, roads.Problem(road))
		default:
			err = set.addFile(ctx, source, tables)
		}
		if err != nil {
			return nil, err
		}
	}
	return set, nil
}

func (s *scenarioSet) addFile(ctx context.Context, path string, tables table.Options) error {
	file, err := problem.Load(ctx, path, tables)
	if err != nil {
		return err
	}
	stated, err := file.Simulation()
	if err != nil {
		return err
	}
	p, ok := stated.Scalar()
	if !ok {
		return fmt.Errorf("%s: the paper's experiment is for one equation; give a system to solve", path)
	}
	s.paths, s.notices = append(s.paths, file.Paths...), append(s.notices, file.Notices...)
	if len(file.Problem.Readings) > 0 {
		s.notices.Notef(notice.UnusedInput, "%s: repro samples its own simulation, so [readings] and fit are not used",
			path)
	}
	if file.HasTraining() {
		s.notices.Notef(notice.UnusedInput, "%s: repro keeps the paper's settings, so [train] is not used", path)
	}
	if err := s.add(ctx, strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), file.Fingerprint, p); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// add numbers a name that would share its files with an earlier one.
func (s *scenarioSet) add(ctx context.Context, name, fingerprint string, p law.Problem) error {
	distinct := name
	clashes := func(other *repro.Scenario) bool { return slug(other.Name) == slug(distinct) }
	for n := 2; slices.ContainsFunc(s.list, clashes); n++ {
		distinct = fmt.Sprintf("%d-%s", n, name)
	}
	scenario, err := repro.NewScenario(ctx, distinct, p)
	if err != nil {
		return err
	}
	s.list, s.fingerprints = append(s.list, scenario), append(s.fingerprints, fingerprint)
	return nil
}

// slug returns a name as part of a file name that any system accepts.
func slug(name string) string {
	const longest = 40
	safe := []rune(strings.ToLower(name))
	for i, r := range safe {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			safe[i] = '-'
		}
	}
	return string(safe[:min(len(safe), longest)])
}
