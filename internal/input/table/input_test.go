//go:build unix

package table

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	sys "golang.org/x/sys/unix"
)

// pipe returns a named pipe. Once it has a reader, it is sent content, and is
// closed when then returns.
func pipe(t *testing.T, content string, then func()) string {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := sys.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	go func() {
		if w, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
			defer w.Close()
			w.WriteString(content)
			then()
		}
	}()
	return path
}

func TestPipesReadAsFiles(t *testing.T) {
	for _, content := range []string{"t,u\n1,2\n", zipped(t, `<row><c><v>1</v></c><c><v>2</v></c></row>`)} {
		got, _, err := ReadFloats(t.Context(), pipe(t, content, func() {}), Options{}, "t", "u")
		if err != nil || !cmp.Equal(got, [][]float64{{1}, {2}}) {
			t.Errorf("got %v, %v", got, err)
		}
	}
}

func TestCancellingEndsTheWaitOnAPipe(t *testing.T) {
	for name, content := range map[string]string{
		"nothing sent":   "",
		"in the header":  "t,",
		"among the rows": "t,u\n" + strings.Repeat("1,2\n", headBytes),
		"in a workbook":  "PK\x03\x04",
	} {
		for _, writerEnds := range []bool{false, true} {
			ctx, cancel := context.WithCancel(t.Context())
			path := pipe(t, content, func() {
				if cancel(); !writerEnds {
					<-t.Context().Done()
				}
			})
			if _, _, err := ReadFloats(ctx, path, Options{}, "t", "u"); !errors.Is(err, context.Canceled) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
}

func TestCancellingEndsTheWaitForAWriter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := sys.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := Open(ctx, path, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestLargeWorkbookNeedsNoTemporaryFile(t *testing.T) {
	const large = 17 << 20 // excelize unzips parts above 16 MiB to disk
	path, temporary := save(t, zipped(t, `<row><c><v>1</v></c></row>`+strings.Repeat(" ", large))), t.TempDir()
	t.Setenv("TMPDIR", temporary)
	r, err := Open(t.Context(), path, Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	if files, err := os.ReadDir(temporary); err != nil || len(files) > 0 {
		t.Errorf("found %v, %v", files, err)
	}
}
