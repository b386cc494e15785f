package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
)

// An input is a file or a pipe whose reads fail once a context is done.
type input struct {
	io.Reader
	ctx    context.Context
	cancel context.CancelFunc
	file   *os.File // nil unless the file is regular
	size   int64
}

// Stdin is the path of standard input.
const Stdin = "-"

// Name returns what messages call the file at path.
func Name(path string) string {
	if path == Stdin {
		return "standard input"
	}
	return path
}

func openInput(ctx context.Context, path string) (*input, error) {
	in := new(input)
	if path == Stdin {
		in.ctx, in.cancel = context.WithCancel(ctx)
		in.Reader = relay(in.ctx, func() (io.ReadCloser, error) { return io.NopCloser(os.Stdin), nil })
		return in, nil
	}
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return nil, errors.New("this is a folder; name a CSV or xlsx file")
	}
	if err == nil && info.Mode().IsRegular() {
		in.file, err = os.Open(path)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; check the path", cmp.Or(errors.Unwrap(err), err))
	}
	in.ctx, in.cancel = context.WithCancel(ctx)
	if in.regular() {
		in.size = info.Size()
		in.Reader = io.NewSectionReader(in, 0, math.MaxInt64) // the size of a virtual file is 0
	} else {
		in.Reader = relay(in.ctx, func() (io.ReadCloser, error) { return os.Open(path) })
	}
	return in, nil
}

// relay reads a pipe or device in a goroutine, because not every system can
// interrupt the wait to open or read one.
func relay(ctx context.Context, open func() (io.ReadCloser, error)) io.Reader {
	r, w := io.Pipe()
	context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		file, err := open()
		if err == nil {
			context.AfterFunc(ctx, func() { file.Close() })
			_, err = io.Copy(w, file)
		}
		w.CloseWithError(cmp.Or(ctx.Err(), err))
	}()
	return r
}

// regular reports whether the input can be read more than once.
func (in *input) regular() bool { return in.file != nil }

// whole returns another reader of a regular file.
func (in *input) whole() *io.SectionReader { return io.NewSectionReader(in, 0, in.size) }

func (in *input) ReadAt(p []byte, offset int64) (int, error) {
	if err := in.ctx.Err(); err != nil {
		return 0, err
	}
	return in.file.ReadAt(p, offset)
}

func (in *input) Close() error {
	in.cancel()
	if !in.regular() {
		return nil
	}
	return in.file.Close()
}
