//go:build unix

package docs_test

import (
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var installed = flag.String("installed", "",
	"run everything at full length, with the command in this `folder` and the go.mod that lies there")

var (
	fenced = regexp.MustCompile("(?s)```(\\w+)\n(.*?)```")
	number = regexp.MustCompile(`-?\d+(\.\d+)?(e-?\d+)?`)
)

// TestTutorial runs each block of shell, and compares what it prints with the block of text after it.
func TestTutorial(t *testing.T) {
	folder, printed := workspace(t), ""
	if *installed == "" {
		run(t, folder, "go build github.com/stackpinn/stackpinn/cmd/stackpinn")
	}
	examples := read(t, "../examples/sensors.csv") + read(t, "../examples/sensors.toml") +
		read(t, "../examples/detectors.csv")
	shortened := false
	for _, block := range fenced.FindAllStringSubmatch(read(t, "tutorial.md"), -1) {
		switch language, text := block[1], block[2]; language {
		case "sh":
			if shortened = *installed == "" && strings.Contains(text, "repro"); shortened {
				text = strings.TrimSpace(text) + " --steps 10"
			}
			printed = run(t, folder, text)
		case "text":
			if !shortened {
				compare(t, printed, text)
			}
		case "go":
			write(t, filepath.Join(folder, "fisher.go"), text)
		default:
			if !strings.Contains(examples, text) {
				t.Errorf("no example holds\n%s", text)
			}
		}
	}
	for _, picture := range []string{
		"paper/figure-5-interior-road-1.png", "fit/field.png", "road/speed.png", "fisher.png",
	} {
		read(t, filepath.Join(folder, picture))
	}
}

func TestTheProgramOfTheREADME(t *testing.T) {
	folder, blocks := workspace(t), fenced.FindAllStringSubmatch(read(t, "../README.md"), -1)
	write(t, filepath.Join(folder, "main.go"), blocks[0][2])
	if *installed == "" {
		run(t, folder, "go vet main.go")
		return
	}
	compare(t, run(t, folder, "go run -mod=mod main.go"), blocks[1][2])
}

// workspace returns a folder outside the checkout, which has the examples and can import the library.
func workspace(t *testing.T) string {
	if testing.Short() {
		t.Skip("builds and runs programs")
	}
	folder := t.TempDir()
	if err := os.CopyFS(filepath.Join(folder, "examples"), os.DirFS("../examples")); err != nil {
		t.Fatal(err)
	}
	if *installed != "" {
		run(t, *installed, "cp stackpinn go.mod go.sum '"+folder+"'")
		return folder
	}
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	run(t, folder, "go work init '"+checkout+"'")
	return folder
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// run returns what a script prints in a folder, which comes first on its PATH.
func run(t *testing.T, folder, script string) string {
	t.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), "sh", "-ec", `PATH="$PWD:$PATH"; `+script)
	command.Dir, command.Stderr = folder, &complaints
	printed, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", script, err, &complaints)
	}
	return string(printed)
}

// compare looks for each line that is shown among those printed. Training magnifies rounding, so numbers may
// differ by a fifth.
func compare(t *testing.T, printed, shown string) {
	t.Helper()
	words := func(line string) []string { return strings.Fields(number.ReplaceAllString(line, "#")) }
	near := func(a, b string) bool {
		got, _ := strconv.ParseFloat(a, 64)
		want, _ := strconv.ParseFloat(b, 64)
		return math.Abs(got-want) <= math.Abs(want)/5
	}
	for want := range strings.Lines(shown) {
		matches := func(got string) bool {
			return slices.Equal(words(got), words(want)) &&
				slices.EqualFunc(number.FindAllString(got, -1), number.FindAllString(want, -1), near)
		}
		if want != "…\n" && !slices.ContainsFunc(strings.Split(printed, "\n"), matches) {
			t.Errorf("the page shows\n%sbut it printed\n%s", want, printed)
		}
	}
}
