package table

import (
	"compress/gzip"
	"fmt"
	"io"
)

const gzipMagic = "\x1f\x8b"

// unpacked reads a gzip stream, and says what its errors mean.
type unpacked struct{ *gzip.Reader }

func gunzip(in io.Reader) (io.Reader, error) {
	r, err := gzip.NewReader(in)
	return unpacked{r}, explainGzip(err)
}

func (u unpacked) Read(p []byte) (int, error) {
	n, err := u.Reader.Read(p)
	return n, explainGzip(err)
}

func explainGzip(err error) error {
	if err == nil || err == io.EOF {
		return err
	}
	return fmt.Errorf("the gzip file is cut off or damaged (%w); fetch it again", err)
}
