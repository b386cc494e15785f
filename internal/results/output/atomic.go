package output

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// errDisk is wrapped by a failure of the file system, and is its remedy.
var errDisk = errors.New("check the free space and permissions there")

const tagLength = 10

// partialName returns the name under which a file is written until it is whole.
func partialName(name, tag string) string { return name + "." + tag + ".partial" }

// writeAtomic writes beside name, syncs, and renames, so that neither a crash
// nor a full disk leaves part of a file under that name.
func writeAtomic(name string, write func(io.Writer) error) error {
	partial := partialName(name, rand.Text()[:tagLength])
	err := writeSynced(partial, write)
	if err == nil {
		err = os.Rename(partial, name)
	}
	if err != nil {
		os.Remove(partial)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			return fmt.Errorf("cannot write %s: %w; %w", name, pathErr.Err, errDisk)
		}
		return fmt.Errorf("cannot write %s: %w", name, cause(err))
	}
	// Syncing the folder makes the rename outlast a power cut. Windows and some
	// network file systems cannot, and the file is whole either way.
	if dir, err := os.Open(filepath.Dir(name)); err == nil {
		dir.Sync()
		dir.Close()
	}
	return nil
}

// writeSynced creates a file and closes it, as Windows requires before a rename.
func writeSynced(name string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer := bufio.NewWriterSize(file, 1<<16)
	if err := write(buffer); err != nil {
		return err
	}
	if err := buffer.Flush(); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	return file.Close()
}

// cause strips the operation and paths from an error of package os.
func cause(err error) error {
	switch err := err.(type) {
	case *fs.PathError:
		return err.Err
	case *os.LinkError:
		return err.Err
	}
	return err
}
