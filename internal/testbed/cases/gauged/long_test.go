//go:build long

package gauged

import (
	"slices"
	"testing"
)

func TestLongCases(t *testing.T) {
	solveCases(t, func(name string) bool { return !slices.Contains(quick, name) })
}
