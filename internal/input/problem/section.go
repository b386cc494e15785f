package problem

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/table"
	"github.com/stackpinn/stackpinn/notice"
)

// A section is one TOML table, or the top level. Its look-ups return a zero
// value for a key that is absent or wrong, and record the latter as an error.
type section struct {
	doc    *document
	name   string // as written; empty for the top level
	item   int    // its place in an array of sections
	values map[string]any
}

var separators = strings.NewReplacer("-", "_", "–", "_", " ", "_")

// fold returns the form in which keys and names are compared.
func fold(name string) string { return separators.Replace(strings.ToLower(strings.TrimSpace(name))) }

// match returns the index of the name that text stands for, or -1. An exact
// match wins, since a formula may have both V and v.
func match(names []string, text string) int {
	if i := slices.Index(names, text); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(name string) bool { return fold(name) == fold(text) })
}

// keys returns the keys as written, in the file's order.
func (s *section) keys() []string {
	return slices.SortedFunc(maps.Keys(s.values), func(a, b string) int {
		return cmp.Or(cmp.Compare(s.line(a), s.line(b)), cmp.Compare(a, b))
	})
}

// find returns the value of key, or nil, and the key as it was written.
func (s *section) find(key string) (value any, written string) {
	if value, ok := s.values[key]; ok {
		return value, key
	}
	keys := s.keys()
	if i := match(keys, key); i >= 0 {
		key = keys[i]
	}
	return s.values[key], key
}

func (s *section) has(key string) bool {
	value, _ := s.find(key)
	return value != nil
}

func (s *section) isList(key string) bool {
	value, _ := s.find(key)
	_, ok := value.([]any)
	return ok
}

// inner returns the section of a component. A bare number stands for its value, and a text for its formula.
func (s *section) inner(name string) *section {
	value, written := s.find(name)
	inner := &section{doc: s.doc, name: s.name + "." + written, item: s.item}
	switch value := value.(type) {
	case map[string]any:
		inner.values = value
	case string:
		inner.values = map[string]any{"formula": value}
	default:
		inner.values = map[string]any{"value": value}
	}
	return inner
}

// allow fails on a key that is not one of these, or is given in two spellings.
func (s *section) allow(known ...string) {
	seen := make([]bool, len(known))
	for _, key := range s.keys() {
		switch i := match(known, key); {
		case i < 0 && s == s.doc.root:
			s.fail(key, "unknown section, or a key above the first section; the sections are [%s]",
				strings.Join(known, "], ["))
		case i < 0:
			s.fail(key, "unknown key; the keys here are %s", strings.Join(known, ", "))
		case seen[i]:
			s.fail(key, "%s is given twice; keep only one", known[i])
		default:
			seen[i] = true
			continue
		}
		return
	}
}

// oneOf returns which of the keys is present, and fails unless just one is.
// remedy is the advice for when none is.
func (s *section) oneOf(remedy string, keys ...string) string {
	present := slices.DeleteFunc(keys, func(key string) bool { return !s.has(key) })
	switch len(present) {
	case 0:
		s.fail("", "%s", remedy)
	case 1:
		return present[0]
	default:
		s.fail(present[1], "this conflicts with %s; keep only one of them", present[0])
	}
	return ""
}

// line returns the line of a key as written, or failing that, of the section.
func (s *section) line(key string) int {
	lines := s.doc.lines
	return cmp.Or(lines[keyPlace{s.name, key, s.item}], lines[keyPlace{"", s.name, s.item}], lines[keyPlace{key: s.name}])
}

// place names a key, or the section itself if key is empty.
func (s *section) place(key string) string {
	var names []string
	if s != s.doc.root {
		names = append(names, "["+s.name+"]")
	}
	if key != "" {
		_, key = s.find(key)
		names = append(names, display(key))
	}
	if len(names) == 0 {
		return s.doc.path
	}
	return fmt.Sprintf("%s: line %d, %s", s.doc.path, s.line(key), strings.Join(names, " "))
}

// display returns a user's key as it is if that is safe in a one-line message.
func display(key string) string {
	if quoted := table.Quote(key); quoted != `"`+key+`"` {
		return quoted
	}
	return key
}

// check records err, unless it is nil, as the fault of key.
func (s *section) check(key string, err error) {
	if err != nil && s.doc.err == nil {
		s.doc.err = fmt.Errorf("%s: %w", s.place(key), err)
	}
}

func (s *section) fail(key, format string, args ...any) { s.check(key, fmt.Errorf(format, args...)) }

func (s *section) note(kind notice.Kind, key, format string, args ...any) {
	s.doc.notices.Notef(kind, "%s: %s", s.place(key), fmt.Sprintf(format, args...))
}
