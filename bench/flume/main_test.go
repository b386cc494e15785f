package main

import (
	"os"
	"testing"

	"github.com/stackpinn/stackpinn/fourdvar"
)

// The scheme jumps wherever a cell dries. Taken for slopes, those jumps gave a standard error near zero.
func TestAShoreGivesNoFalsePrecision(t *testing.T) {
	data := os.Getenv("STACKPINN_DATA")
	if data == "" || testing.Short() {
		t.Skip("needs the public data in STACKPINN_DATA, and some seconds")
	}
	gauges, err := readGauges(data)
	if err != nil {
		t.Fatal(err)
	}
	settings := fourdvar.DefaultSettings()
	settings.Cells = 480
	a, err := fourdvar.SolveSystem(t.Context(), fourdvar.SystemProblem(without(gauges[0], gauges)), settings)
	if err != nil {
		t.Fatal(err)
	}
	if n, spread := a.Parameters["manning"], a.StandardErrors["manning"]; n < 0.007 || n > 0.014 || spread < 2e-4 {
		t.Errorf("Manning's n is %.4f ± %.2g", n, spread)
	}
}
