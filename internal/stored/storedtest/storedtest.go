// Package storedtest fuzzes the loaders of stored files from behind their checksum.
package storedtest

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stackpinn/stackpinn/internal/stored"
)

// Read returns the files that match the patterns, each of which must have one.
func Read(f *testing.F, patterns ...string) (files [][]byte) {
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(pattern)
		if len(paths) == 0 {
			f.Fatalf("no file matches %s", pattern)
		}
		for _, path := range paths {
			file, err := os.ReadFile(path)
			if err != nil {
				f.Fatal(err)
			}
			files = append(files, file)
		}
	}
	return files
}

// Fuzz changes one or two values in one of the files, and gives it a new checksum. Use must load what it is
// given and evaluate it. It may refuse a changed file, but never panic. A plain test run tries some fixed seeds.
func Fuzz(f *testing.F, files [][]byte, use func(io.Reader) error) {
	for i, file := range files {
		if err := use(bytes.NewReader(file)); err != nil {
			f.Fatalf("file %d, unchanged: %v", i, err)
		}
	}
	for seed := range uint64(100) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		rng := rand.New(rand.NewPCG(seed, 0))
		var envelope struct {
			Format  string
			Version int
			Content any
		}
		if err := json.Unmarshal(files[rng.IntN(len(files))], &envelope); err != nil {
			t.Fatal(err)
		}
		for range 1 + rng.IntN(2) {
			envelope.Content = change(t, envelope.Content, "", rng)
		}
		var sealed bytes.Buffer
		kind := stored.Kind{Name: strings.TrimPrefix(envelope.Format, "stackpinn-")}
		if err := kind.Write(&sealed, envelope.Version, envelope.Content); err != nil {
			t.Fatal(err)
		}
		t.Log(use(&sealed))
	})
}

// change walks down from a JSON value at random, and replaces the one at which it stops.
func change(t *testing.T, value any, path string, rng *rand.Rand) any {
	deeper := path == "" || rng.IntN(4) > 0
	choices := []any{nil}
	switch v := value.(type) {
	case map[string]any:
		if keys := slices.Sorted(maps.Keys(v)); deeper && len(keys) > 0 {
			key := keys[rng.IntN(len(keys))]
			v[key] = change(t, v[key], path+"."+key, rng)
			return v
		}
		choices = append(choices, map[string]any{})
	case []any:
		if len(v) == 0 {
			break
		}
		i := rng.IntN(len(v))
		if deeper && rng.IntN(2) == 0 {
			v[i] = change(t, v[i], path+"[]", rng)
			return v
		}
		choices = append(choices, v[:i], v[1:], append(slices.Clone(v), v[i]))
	case float64:
		choices = []any{0, -1, 1, v + 1, v - 1, -v, 1 << 40, 1e300, 1e-300}
	case string:
		choices = []any{"", "other", v[:len(v)/2]}
	case bool:
		choices = []any{!v}
	}
	choice := choices[rng.IntN(len(choices))]
	text, _ := json.Marshal(choice)
	t.Logf("%s = %.60s", path, text)
	return choice
}
