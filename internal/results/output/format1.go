package output

import (
	"encoding/base64"
	"html"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
)

// What the first release wrote. These never change.
var (
	format1Names = regexp.MustCompile(
		`^([^/]+|windows/(fold-\d+-)?\d+\.json|runs/(interior|boundary)-[^/]+-n\d+-[^/]*-seed\d+/\w+\.json)$`,
	)

	format1Envelope = regexp.MustCompile(`^\s*\{\s*"format":\s*"stackpinn-`)
	format1Summary  = regexp.MustCompile(`^\{\s*"command": "\w+",\s*"version": "[^"]*",\s*"parameters"`)
	format1Table    = regexp.MustCompile(`^(t,x,u\n|series,density |time[^,\n]*,(position|travel time|queue length) \[)`)
)

const (
	format1Archive = "PK\x03\x04"
	format1Picture = "\x89PNG\r\n\x1a\n\x00\x00\x00\x0dIHDR\x00\x00\x05\xa0" // 1,440 pixels wide
)

// writtenInFormat1 returns the files of a run that recorded only patterns. A
// match counts if its name and its contents are as the first release made them.
func (f *Folder) writtenInFormat1(owner record) []string {
	page := f.head("report.html", 1<<30)
	hasReport := strings.Contains(page, "Made by stackpinn "+owner.Command)
	page = html.UnescapeString(page)

	// Tables and pictures came after the model, if there was one.
	trained := hasReport || owner.Command == "simulate" ||
		format1Envelope.MatchString(f.head("model.json", 256)) || format1Envelope.MatchString(f.head("road-model.json", 256))

	isOurs := func(name string) bool {
		head := f.head(name, 256)
		switch path.Ext(name) {
		case ".html":
			return hasReport
		case ".json":
			return format1Envelope.MatchString(head) || name == "summary.json" && format1Summary.MatchString(head)
		case ".csv":
			return trained && format1Table.MatchString(head)
		case ".npz":
			return trained && strings.HasPrefix(head, format1Archive)
		}
		return trained && strings.HasPrefix(head, format1Picture) &&
			(!hasReport || strings.Contains(page, base64.StdEncoding.EncodeToString([]byte(f.head(name, 1<<30)))))
	}
	return slices.DeleteFunc(
		f.find(owner.Files...),
		func(name string) bool { return !format1Names.MatchString(name) || !isOurs(name) },
	)
}

// head returns up to n bytes from the start of a plain file.
func (f *Folder) head(name string, n int64) string {
	if !f.isPlain(name) {
		return ""
	}
	file, err := os.Open(f.Path(name))
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, n))
	return string(data)
}
