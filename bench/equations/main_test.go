package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stackpinn/stackpinn/pde"
)

func TestATableGetsTheOutputs(t *testing.T) {
	path := filepath.Join(t.TempDir(), "points.csv")
	if err := os.WriteFile(path, []byte("name,Y,x\na,0.5,-0.5\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	b := poisson()
	table, err := readPoints(path, b.Domain)
	if err != nil {
		t.Fatal(err)
	}
	solution, err := pde.Solve(t.Context(), b.Problem, pde.Settings{Tolerance: 1e-3, Budget: 2 * time.Second})
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	if err := table.write(&text, solution, b.outputs); err != nil {
		t.Fatal(err)
	}
	if want := "name,Y,x,u\na,0.5,-0.5,0.77"; !strings.HasPrefix(text.String(), want) { // exp(-1/4)
		t.Errorf("got %q, want %q…", &text, want)
	}
	if _, err := readPoints(path, heat().Domain); err == nil || !strings.Contains(err.Error(), "no column t") {
		t.Errorf("a table without times gives %v", err)
	}
}
