package cli

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// programs are what a script may exec. Each runs in a process of its own.
var programs = map[string]func(){
	"stackpinn": func() { os.Exit(Main()) },
	"doubted":   func() { succeedOn(exitFailedChecks) },
	"unjudged":  func() { succeedOn(0, exitFailedChecks) },
}

// succeedOn is stackpinn, which succeeds only if it ends with one of the given statuses.
func succeedOn(statuses ...int) {
	if slices.Contains(statuses, Main()) {
		os.Exit(0)
	}
	os.Exit(1)
}

func TestMain(m *testing.M) { testscript.Main(m, programs) }

// TestScripts runs the command as users do, through the scripts in testdata/script.
// Besides testscript's own words they may use:
//
//	[data]                     STACKPINN_DATA is set; $DATA is that folder
//	$EXAMPLES                  the folder of the example problems
//	between FILE KEY LOW HIGH  a number in a JSON file, such as stages.0.alpha, is in that range
//	replace FILE OLD NEW       change the first OLD in a file
//	near FILE FILE TOLERANCE   two CSV files agree, their numbers to that share of max(1, size)
//	format1 NAME               put a fresh copy of the folder testdata/format1/NAME here
//	version2 NAME              the same from testdata/version2
//	exec doubted ...           stackpinn, whose result must fail its checks
//	exec unjudged ...          stackpinn, whose result may, as after a few steps
//	exec mishap|unheard ...    see those functions
func TestScripts(t *testing.T) {
	data := os.Getenv("STACKPINN_DATA")
	examples, err := filepath.Abs(filepath.Join("..", "..", "examples"))
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("DATA", data)
			env.Setenv("EXAMPLES", examples)
			// Scripts run side by side, so more threads would only wait for each other.
			env.Setenv("GOMAXPROCS", "1")
			env.Setenv("GORACE", "atexit_sleep_ms=0") // or under -race each process waits a second as it ends
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "data" {
				t.Errorf("unknown condition [%s]", name)
			}
			return data != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"between":  between,
			"replace":  replace,
			"near":     near,
			"format1":  copierFrom("format1"),
			"version2": copierFrom("version2"),
		},
	})
}

func between(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 4 {
		ts.Fatalf("usage: between FILE KEY LOW HIGH")
	}
	var value any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &value))
	for key := range strings.SplitSeq(args[1], ".") {
		object, _ := value.(map[string]any)
		list, _ := value.([]any)
		value = object[key]
		if i, err := strconv.Atoi(key); err == nil && i < len(list) {
			value = list[i]
		}
	}
	low, err := strconv.ParseFloat(args[2], 64)
	ts.Check(err)
	high, err := strconv.ParseFloat(args[3], 64)
	ts.Check(err)
	if number, ok := value.(float64); !ok || number < low || number > high {
		ts.Fatalf("%s is %v in %s, want %v to %v", args[1], value, args[0], low, high)
	}
}

func replace(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: replace FILE OLD NEW")
	}
	before, after, found := strings.Cut(ts.ReadFile(args[0]), args[1])
	if !found {
		ts.Fatalf("no %q in %s", args[1], args[0])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+args[2]+after), 0o666))
}

func near(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: near FILE FILE TOLERANCE")
	}
	tolerance, err := strconv.ParseFloat(args[2], 64)
	ts.Check(err)
	cells := func(name string) []string {
		return strings.Split(strings.ReplaceAll(ts.ReadFile(name), "\n", ","), ",")
	}
	got, want := cells(args[0]), cells(args[1])
	if len(got) != len(want) {
		ts.Fatalf("%d cells, want %d", len(got), len(want))
	}
	for i := range got {
		a, errA := strconv.ParseFloat(got[i], 64)
		b, errB := strconv.ParseFloat(want[i], 64)
		if got[i] != want[i] && (errA != nil || errB != nil || !(math.Abs(a-b) <= tolerance*max(1, math.Abs(b)))) {
			ts.Fatalf("cell %d is %q, want %q", i, got[i], want[i])
		}
	}
}

// copierFrom returns the command that copies a folder which a release wrote.
func copierFrom(release string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) != 1 {
			ts.Fatalf("usage: %s NAME", release)
		}
		ts.Check(os.RemoveAll(ts.MkAbs(args[0])))
		ts.Check(os.CopyFS(ts.MkAbs(args[0]), os.DirFS(filepath.Join("testdata", release, args[0]))))
	}
}
