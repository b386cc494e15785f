package output

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"
)

var (
	first  = Run{Command: "repro", Fingerprint: "a", Files: []string{"summary.json", "runs/*/model.json"}}
	second = Run{Command: "solve", Fingerprint: "b", Files: []string{"summary.json"}}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// used returns a folder that holds results of the first run.
func used(t *testing.T) *Folder {
	t.Helper()
	f, err := Open(t.Context(), filepath.Join(t.TempDir(), "results [1]"), first, Options{})
	must(t, err)
	for _, name := range []string{"runs/1/model.json", "runs/2/model.json", "summary.json"} {
		must(t, f.WriteBytes(name, []byte("old")))
	}
	return f
}

// plant writes a file of the user's.
func plant(t *testing.T, path string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, []byte("mine"), 0o666))
}

func wantContents(t *testing.T, path, want string) {
	t.Helper()
	if data, err := os.ReadFile(path); string(data) != want {
		t.Errorf("%s holds %q (%v), want %q", path, data, err, want)
	}
}

func wantTree(t *testing.T, dir string, want ...string) {
	t.Helper()
	var got []string
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		got = append(got, name)
		return err
	}))
	if diff := cmp.Diff(want, got[1:]); diff != "" {
		t.Error(diff)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func TestOpenKeepsEarlierResults(t *testing.T) {
	shard := Shard{1, 2}
	for _, test := range []struct {
		run     Run
		opts    Options
		refusal string
	}{
		{first, Options{Resume: true}, ""},
		{first, Options{Shard: shard}, ""},
		{first, Options{Resumable: true}, "continue with --resume"},
		{first, Options{}, "replace them with --force"},
		{second, Options{}, "another repro run"},
		{second, Options{Resume: true}, "have changed"},
		{second, Options{Shard: shard}, "have changed"},
		{first, Options{Force: true, Resume: true}, "give one of them"},
		{first, Options{Force: true, Shard: shard}, "other shards"},
	} {
		f := used(t)
		if _, err := Open(t.Context(), f.dir, test.run, test.opts); test.refusal == "" {
			must(t, err)
		} else {
			wantError(t, err, test.refusal)
		}
		if data, _ := f.Read("runs/2/model.json"); string(data) != "old" || !f.claimed() {
			t.Errorf("%+v: the earlier results were touched", test)
		}
	}
}

func TestForceRemovesOnlyOurFiles(t *testing.T) {
	f := used(t)
	for _, name := range []string{"notes.txt", "runs/2/plot.png", "runs/mine/model.json", "summary.json.mine.partial", "runs/1/model.json.ABCDEFGH27.partial"} {
		plant(t, f.Path(name))
	}
	_, err := Open(t.Context(), f.dir, second, Options{Force: true})
	must(t, err)
	wantTree(t, f.dir, "notes.txt", "run.json", "runs", "runs/2", "runs/2/plot.png", "runs/mine", "runs/mine/model.json", "summary.json.mine.partial")
	wantError(t, f.WriteBytes("summary.json", nil), "taken over")
}

func TestUsersFilesAreNotOverwritten(t *testing.T) {
	for _, name := range []string{"summary.json", "run.json"} {
		dir := t.TempDir()
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(`{"mine": true}`), 0o666))
		for _, opts := range []Options{{}, {Resume: true}, {Force: true}} {
			_, err := Open(t.Context(), dir, first, opts)
			wantError(t, err, name)
		}
		wantTree(t, dir, name)
	}
}

func TestAlteredMarkerWidensNoRemoval(t *testing.T) {
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "notes.txt"), nil, 0o666))
	must(t, os.WriteFile(filepath.Join(dir, "run.json"), []byte(`{"command": "solve", "fingerprint": "c", "files": ["*"]}`), 0o666))
	_, err := Open(t.Context(), dir, first, Options{Force: true})
	wantError(t, err, "damaged")
	wantTree(t, dir, "notes.txt", "run.json")
}

func TestRunWithoutResultsBlocksNothing(t *testing.T) {
	dir := t.TempDir()
	for _, run := range []Run{first, second} {
		_, err := Open(t.Context(), dir, run, Options{})
		must(t, err)
	}
}

func TestFailedWriteKeepsTheOldFile(t *testing.T) {
	f := used(t)
	err := f.Write("summary.json", func(w io.Writer) error {
		w.Write(make([]byte, 1<<20))
		return errors.New("broke off")
	})
	wantError(t, err, "summary.json: broke off")
	if data, _ := f.Read("summary.json"); string(data) != "old" {
		t.Errorf("the file now has %d bytes", len(data))
	}
	wantTree(t, f.dir, "run.json", "runs", "runs/1", "runs/1/model.json", "runs/2", "runs/2/model.json", "summary.json")
}

func TestShardsShareAFolder(t *testing.T) {
	const shards, tasks = 8, 21
	dir := filepath.Join(t.TempDir(), "common")
	var group errgroup.Group
	for i := range shards {
		group.Go(func() error {
			shard := Shard{i + 1, shards}
			f, err := Open(t.Context(), dir, first, Options{Shard: shard})
			for task := 0; task < tasks && err == nil; task++ {
				if shard.Owns(task) {
					err = f.WriteBytes(fmt.Sprintf("runs/%d-%d/model.json", task, i), nil)
				}
			}
			return err
		})
	}
	must(t, group.Wait())
	f, err := Open(t.Context(), dir, first, Options{Resume: true})
	must(t, err)
	for task := range tasks {
		if done := f.find(fmt.Sprintf("runs/%d-*/model.json", task)); len(done) != 1 {
			t.Errorf("task %d was done by %v", task, done)
		}
	}
	_, err = Open(t.Context(), dir, second, Options{Force: true})
	must(t, err)
	wantTree(t, dir, "run.json")
}

func TestShardFlag(t *testing.T) {
	var s Shard
	for _, text := range []string{"", "2", "0/4", "5/4", "-1/-1", "1/0", "a/b", "1/2/3"} {
		wantError(t, s.Set(text), "from 1 to N")
	}
	must(t, s.Set("2/8"))
	if s != (Shard{2, 8}) || s.String() != "2/8" {
		t.Errorf("2/8 gave %#v", s)
	}
}
