package output

import (
	"os"
	"path/filepath"
	"testing"
)

func released(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join("..", "..", "cli", "testdata", "format1", name))))
	return dir
}

func force(t *testing.T, dir string) {
	t.Helper()
	_, err := Open(t.Context(), dir, second, Options{Force: true})
	must(t, err)
}

func TestForceRemovesAllOfFormat1(t *testing.T) {
	for _, run := range []string{"sharp", "paper", "repro", "road"} {
		for _, state := range []string{"-finished", "-interrupted"} {
			dir := released(t, run+state)
			force(t, dir)
			wantTree(t, dir, "run.json")
		}
	}

	// This run ended between its pictures and its report.
	dir := released(t, "road-finished")
	must(t, os.Remove(filepath.Join(dir, "report.html")))
	must(t, os.Remove(filepath.Join(dir, "summary.json")))
	force(t, dir)
	wantTree(t, dir, "run.json")
}

func TestForceSparesStrangersInFormat1(t *testing.T) {
	for _, state := range []string{"-finished", "-interrupted"} {
		dir := released(t, "road"+state)
		for _, name := range []string{"density.png", "field.npz", "queue.csv", "windows/7.json"} {
			plant(t, filepath.Join(dir, name))
		}
		// Nor is the user's copy of a result ours, or a picture that the report does not show.
		must(t, os.Link(filepath.Join(dir, "windows/0.json"), filepath.Join(dir, "windows/mine.json")))
		must(t, os.WriteFile(filepath.Join(dir, "flow.png"), []byte(format1Picture+"mine"), 0o666))
		force(t, dir)
		wantTree(t, dir, "density.png", "field.npz", "flow.png", "queue.csv", "run.json", "windows", "windows/7.json", "windows/mine.json")
	}
}
