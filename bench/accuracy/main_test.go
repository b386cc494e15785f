package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/stackpinn/stackpinn/internal/results/output"
	"github.com/stackpinn/stackpinn/internal/testbed/cases"
	"github.com/stackpinn/stackpinn/notice"
	"github.com/stackpinn/stackpinn/pinn"
)

func TestAMissedMeanIsAnError(t *testing.T) {
	tasks := targets("", 1)[:4]
	for score, want := range map[float64]bool{0.03: false, 0.04: true} {
		var text strings.Builder
		err := printTable(&text, tasks, []outcome{{Score: score}, {Score: score}, {Score: score}, {Score: score}})
		if (err != nil) != want || strings.Contains(text.String(), "MISSED") != want {
			t.Errorf("four roads at %g: error %v, table\n%s", score, err, &text)
		}
	}
}

func newFolder(t *testing.T) *output.Folder {
	folder, err := openFolder(t.Context(), t.TempDir(), "main.go", 1, output.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return folder
}

func TestAFinishedTaskIsNotRunAgain(t *testing.T) {
	folder := newFolder(t)
	task := caseTask(cases.Named("shock-speed"))
	task.change = func(s *pinn.Settings) { s.Steps, s.Blocks, s.BaseWidths = 2, 0, []int{8} }
	first, err := task.outcome(t.Context(), folder, 1)
	if err != nil || first.Steps != 2 || first.Score < task.most {
		t.Fatalf("two steps gave %+v, %v; want a miss", first, err)
	}
	task.prepare = nil
	second, err := task.outcome(t.Context(), folder, 1)
	if diff := cmp.Diff(first, second); err != nil || diff != "" {
		t.Errorf("second call: %v\n%s", err, diff)
	}
}

func TestOtherCodeReplaysNoScores(t *testing.T) {
	dir, program := t.TempDir(), filepath.Join(t.TempDir(), "program")
	for _, test := range []struct {
		code    string
		refused bool
	}{{"old", false}, {"old", false}, {"new", true}} {
		if err := os.WriteFile(program, []byte(test.code), 0o666); err != nil {
			t.Fatal(err)
		}
		if _, err := openFolder(t.Context(), dir, program, 1, output.Options{Resume: true}); (err != nil) != test.refused {
			t.Errorf("the %s code: error %v", test.code, err)
		}
	}
}

func TestDivergenceIsAMissAndNoAbort(t *testing.T) {
	wild := caseTask(cases.Named("shock-speed"))
	wild.change = func(s *pinn.Settings) {
		s.Steps, s.Blocks, s.BaseWidths, s.Optimizer, s.Rate = 20, 0, []int{8}, pinn.Adam, 1e12
	}
	o, err := wild.outcome(t.Context(), newFolder(t), 1)
	if err != nil || !o.Diverged {
		t.Fatalf("got %+v, %v", o, err)
	}
	var text strings.Builder
	if err := printTable(&text, []task{wild}, []outcome{o}); err == nil || !strings.Contains(text.String(), "diverged") {
		t.Errorf("error %v, table\n%s", err, &text)
	}
}

func TestAblationsKeepTheOtherIngredients(t *testing.T) {
	all := pinn.Sharp(pinn.Problem{})
	all.March, all.EndShare, all.Confinement = true, 0.05, 1
	for _, task := range ingredients("") {
		s, changes := all, 0
		task.change(&s)
		for _, changed := range []bool{
			s.Form != all.Form, s.Optimizer != all.Optimizer, s.Blocks != all.Blocks, s.Kinks != all.Kinks, s.Lambda != all.Lambda,
			s.Adaptive != all.Adaptive, s.Entropy != all.Entropy, s.Background != all.Background,
			s.March != all.March, s.EndShare != all.EndShare, s.Confinement != all.Confinement,
		} {
			if changed {
				changes++
			}
		}
		if changes > 1 || (changes == 0) != (task.group == "all") {
			t.Errorf("%s changes %d ingredients", task.group, changes)
		}
	}
}

func TestRandomProblemsAreCounted(t *testing.T) {
	tasks, warned := randomTasks(1, 10), []notice.Kind{notice.ReferenceMismatch}
	for _, c := range []struct {
		last   outcome
		want   string
		passes bool
	}{
		{outcome{Score: 0.02, Warnings: warned}, "right with a warning: 1", true},
		{outcome{Score: 0.06, Warnings: warned}, "within 3 %: 9 of 10", true},
		{outcome{Score: 0.06}, "over 5 % without a warning: 1", false},
	} {
		var text strings.Builder
		err := printRandom(&text, tasks, append(make([]outcome, 9), c.last))
		if (err == nil) != c.passes || !strings.Contains(text.String(), c.want) || !strings.Contains(text.String(), tasks[9].measure) {
			t.Errorf("%+v: error %v, table\n%s", c.last, err, &text)
		}
	}
}
