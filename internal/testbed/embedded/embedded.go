// Package embedded loads the problem files that are built into a binary.
package embedded

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/stackpinn/stackpinn/problemfile"
)

// Load reads the named problem from a temporary copy of the files, where it finds its tables.
func Load(ctx context.Context, files fs.FS, name string) (*problemfile.File, error) {
	folder, err := os.MkdirTemp("", "stackpinn")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	if err := os.CopyFS(folder, files); err != nil {
		return nil, err
	}
	return problemfile.Load(ctx, filepath.Join(folder, name))
}
