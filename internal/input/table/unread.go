package table

import (
	"bufio"
	"fmt"
	"regexp"
	"strings"
)

const (
	unpack  = "unpack it, or pack the table with gzip"
	saveCSV = "save the table as CSV"
)

// unread lists the binary formats that users are likely to bring, by the bytes at an offset.
var unread = []struct {
	offset              int
	magic, name, remedy string
}{
	{0, "\xd0\xcf\x11\xe0", "an xls or password-protected workbook", "save it as plain xlsx or CSV"},
	{0, "PAR1\x15", "a Parquet file", saveCSV + ", as pandas.read_parquet(FILE).to_csv(NEW) does"},
	{0, "ARROW1\x00", "an Arrow or Feather file", saveCSV + ", as pandas.read_feather(FILE).to_csv(NEW) does"},
	{0, "\x89HDF", "an HDF5 or netCDF file", saveCSV + ", as pandas.read_hdf(FILE).to_csv(NEW) does"},
	{0, "CDF\x01", "a netCDF file", saveCSV},
	{0, "\x93NUMPY", "a NumPy array", "save it as CSV, with times, positions and a header"},
	{0, "\x80\x03", "a Python pickle", saveCSV},
	{0, "\x80\x04", "a Python pickle", saveCSV},
	{0, "\x80\x05", "a Python pickle", saveCSV},
	{0, "MATLAB 5.0 MAT-file", "a MATLAB file", saveCSV + ", as writetable does"},
	{0, "MATLAB 7.3 MAT-file", "a MATLAB file", saveCSV + ", as writetable does"},
	{0, "SQLite format 3\x00", "an SQLite database", saveCSV + ", as sqlite3 -header -csv does"},
	{0, "\x00\x00\x27\x0a", "a shapefile", "save its points as CSV, with latitude and longitude"},
	{0, "%PDF-", "a PDF document", "ask for the table as CSV or xlsx"},
	{4, "1AY&SY", "a bzip2 file", unpack},
	{0, "\xfd7zXZ\x00", "an xz file", unpack},
	{0, "\x28\xb5\x2f\xfd", "a Zstandard file", unpack},
	{0, "7z\xbc\xaf\x27\x1c", "a 7z archive", unpack},
	{0, "Rar!\x1a\x07", "a RAR archive", unpack},
	{0, gzipMagic, "packed with gzip twice", "unpack it once"},
	{257, "ustar\x00", "a tar archive", "unpack it, and name the files in it"},
	{257, "ustar  \x00", "a tar archive", "unpack it, and name the files in it"},
}

func startsWith(in *bufio.Reader, magic string) bool {
	head, _ := in.Peek(len(magic))
	return string(head) == magic
}

// refuseBinary names an input that is in one of the unread formats.
func refuseBinary(in *bufio.Reader) error {
	const sniffed = 512
	head, _ := in.Peek(sniffed)
	for _, f := range unread {
		if len(head) > f.offset && strings.HasPrefix(string(head[f.offset:]), f.magic) {
			return fmt.Errorf("this is %s, which is not read; %s", f.name, f.remedy)
		}
	}
	return nil
}

var (
	jsonStart = regexp.MustCompile(`^\s*(\[\s*)*(\{\s*"|\[\s*\[)`)
	htmlStart = regexp.MustCompile(`(?i)^\s*<(!doctype html|html|table)`)
)

// refuseText names text that is no table.
func refuseText(head []byte) error {
	switch {
	case jsonStart.Match(head):
		return fmt.Errorf("this is JSON, which is not read; %s, with a row for each record or point", saveCSV)
	case htmlStart.Match(head):
		return fmt.Errorf("this is a web page, which is not read; "+
			"if it shows the table, %s, and if a login, download the file again", saveCSV)
	}
	return nil
}
