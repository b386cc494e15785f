package output

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func symlink(t *testing.T, target, name string) {
	t.Helper()
	if err := os.Symlink(target, name); err != nil {
		t.Skip(err) // Windows asks for a privilege
	}
}

func TestInputsAreNeverReplaced(t *testing.T) {
	f, elsewhere := used(t), t.TempDir()
	result := f.Path("runs/1/model.json")
	soft, hard, folder := filepath.Join(elsewhere, "soft"), filepath.Join(elsewhere, "hard"), filepath.Join(elsewhere, "folder")
	symlink(t, result, soft)
	symlink(t, f.dir, folder)
	must(t, os.Link(result, hard))
	for _, input := range []string{result, soft, hard, filepath.Join(folder, "summary.json")} {
		for _, run := range []Run{first, second} {
			for _, opts := range []Options{{Force: true}, {Resume: true}, {Shard: Shard{1, 2}}} {
				run.Inputs = []string{"", input}
				_, err := Open(t.Context(), f.dir, run, opts)
				wantError(t, err, input+" is an input")
			}
		}
	}
	wantContents(t, result, "old")

	run := second
	run.Inputs = []string{f.Path("readings.csv")}
	plant(t, run.Inputs[0])
	_, err := Open(t.Context(), f.dir, run, Options{Force: true})
	must(t, err)
	wantTree(t, f.dir, "readings.csv", "run.json")
}

func TestStrangersOutlastTheRun(t *testing.T) {
	run := first
	run.Files = append(slices.Clone(run.Files), "density.png")
	f := used(t)
	names := []string{"density.png", "runs/3/model.json"}
	for _, name := range names {
		plant(t, f.Path(name))
	}
	f, err := Open(t.Context(), f.dir, run, Options{Force: true})
	must(t, err)
	for _, name := range names {
		wantError(t, f.WriteBytes(name, nil), "move it away")
		_, err := f.Read(name)
		wantError(t, err, "move it away")
		must(t, f.Remove(name))
		wantContents(t, f.Path(name), "mine")
	}
}

func TestRemovedFileIsNoLongerOurs(t *testing.T) {
	f := used(t)
	must(t, f.Remove("runs/1/model.json"))
	plant(t, f.Path("runs/1/model.json"))
	_, err := Open(t.Context(), f.dir, second, Options{Force: true})
	must(t, err)
	wantTree(t, f.dir, "run.json", "runs", "runs/1", "runs/1/model.json")
}

func TestFinishedRunClaimsOnlyWhatItLeaves(t *testing.T) {
	f, err := Open(t.Context(), t.TempDir(), first, Options{})
	must(t, err)
	must(t, f.WriteBytes("runs/1/model.json", nil))
	must(t, os.Remove(f.Path("runs/1/model.json")))
	must(t, f.WriteBytes(SummaryFile, nil))
	if r, _, err := f.readRecord(recordName); !slices.Equal(r.Files, []string{SummaryFile}) {
		t.Errorf("the record lists %v (%v)", r.Files, err)
	}
}

func TestNothingIsRemovedThroughALink(t *testing.T) {
	f, moved := used(t), filepath.Join(t.TempDir(), "moved")
	must(t, os.Rename(f.Path("runs"), moved))
	symlink(t, moved, f.Path("runs"))
	_, err := Open(t.Context(), f.dir, first, Options{Force: true})
	wantError(t, err, "runs is a link")
	wantContents(t, f.Path("runs/1/model.json"), "old")
	wantContents(t, f.Path("summary.json"), "old")

	// A link in the place of a result is the user's too.
	must(t, os.Remove(f.Path("runs")))
	must(t, os.Remove(f.Path("summary.json")))
	symlink(t, filepath.Join(moved, "1", "model.json"), f.Path("summary.json"))
	_, err = Open(t.Context(), f.dir, first, Options{Force: true})
	wantError(t, err, "move it away")
	wantTree(t, f.dir, "run.json", "summary.json")
}

func TestNewerRecordIsRefused(t *testing.T) {
	f := used(t)
	must(t, os.WriteFile(f.Path("run.json"), []byte(`{"version": 4, "command": "repro", "files": {}}`), 0o666))
	_, err := Open(t.Context(), f.dir, first, Options{Force: true})
	wantError(t, err, "upgrade stackpinn")
}

func TestSecondRunIsNamedAsTheCause(t *testing.T) {
	for _, opts := range []Options{{Resume: true}, {Force: true}} {
		f := used(t)
		wantError(t, f.Write("summary.json", func(io.Writer) error {
			_, err := Open(t.Context(), f.dir, first, opts)
			return err
		}), "taken over by another run")
	}
}

func TestInterruptionStopsResultsButNotCheckpoints(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	f, err := Open(ctx, used(t).dir, first, Options{Resume: true})
	must(t, err)
	cancel()
	_, openErr := Open(ctx, f.dir, first, Options{Force: true})
	for _, err := range []error{openErr, f.WriteJSON("summary.json", 1), f.WriteCSV("summary.json", nil, slices.Values([][]string{{"1"}}))} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v, want the interruption", err)
		}
	}
	wantContents(t, f.Path("summary.json"), "old")
	must(t, f.WriteBytes("runs/1/model.json", nil))
}

func TestASummaryDoesNotOutlastAChangedResult(t *testing.T) {
	f, err := Open(t.Context(), used(t).dir, first, Options{Resume: true})
	must(t, err)
	wantError(t, f.Write("runs/1/model.json", func(io.Writer) error { return errors.New("broke off") }), "broke off")
	if !f.Finished() {
		t.Error("a write that changed nothing removed the summary")
	}
	must(t, f.WriteBytes("runs/1/model.json", []byte("new")))
	wantTree(t, f.dir, "run.json", "runs", "runs/1", "runs/1/model.json", "runs/2", "runs/2/model.json")
}

func TestAnEarlierReleasesFolderIsContinuedIfRecognised(t *testing.T) {
	f := used(t)
	f.own.Version, f.own.Fingerprint = listingVersion, "made another way"
	must(t, f.writeClaim())
	for _, want := range []string{"other", "old", "other"} {
		run := first
		run.Recognise = func(f *Folder) bool {
			data, _ := f.Read("runs/1/model.json")
			return string(data) == want
		}
		continued, err := Open(t.Context(), f.dir, run, Options{Resume: true})
		if want == "other" {
			wantError(t, err, "have changed")
			continue
		}
		must(t, err)
		must(t, continued.WriteBytes("runs/3/model.json", nil))

		shard, err := Open(t.Context(), f.dir, run, Options{Shard: Shard{1, 2}})
		must(t, err)
		must(t, shard.WriteBytes("runs/4/model.json", nil))
		continued, err = Open(t.Context(), f.dir, run, Options{Resume: true})
		must(t, err)
		must(t, continued.WriteBytes("runs/4/model.json", nil))
	}
}

func TestCheckRefusesAsOpenDoesAndChangesNothing(t *testing.T) {
	f := used(t)
	wantError(t, Check(t.Context(), f.dir, second, Options{}), "another repro run")
	must(t, Check(t.Context(), f.dir, second, Options{Force: true}))
	must(t, Check(t.Context(), f.Path("new/deeper"), second, Options{}))
	wantError(t, Check(t.Context(), f.Path("summary.json/below"), second, Options{}), "choose another --out")
	wantTree(t, f.dir, "run.json", "runs", "runs/1", "runs/1/model.json", "runs/2", "runs/2/model.json", "summary.json")

	must(t, os.Chmod(f.dir, 0o555))
	defer os.Chmod(f.dir, 0o777)
	if os.Mkdir(f.Path("allowed"), 0o777) == nil {
		return // Permissions do not bind this user.
	}
	wantError(t, Check(t.Context(), f.Path("new"), second, Options{Force: true}), "cannot write in")
}
