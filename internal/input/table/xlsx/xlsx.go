// Package xlsx streams the cells of a workbook (ECMA-376, SpreadsheetML) as
// text that means the same in any language.
//
// Damage to a part that is read, whether to its checksum or its XML, is an
// error, and nothing is written to disk. That is why it decodes the parts
// itself: excelize's row reader drops those errors, unzips large sheets into
// temporary files, and tells neither a cell's format nor its merging.
package xlsx

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
)

// A File is an open workbook. It holds nothing that needs closing.
type File struct {
	Sheets   []Sheet // without those that hold only a chart
	Date1904 bool    // day numbers count from 1904, and not from 1900

	ctx     context.Context
	parts   map[string]*zip.File // by partKey; nil if two have the name
	strings []string             // shared among the cells
	formats []format             // by style
}

// A Sheet is a worksheet.
type Sheet struct {
	Name   string
	Hidden bool
	part   string
}

// Open reads a workbook's list of sheets, its strings and its formats. Once ctx
// is done, reading the workbook fails.
func Open(ctx context.Context, content io.ReaderAt, size int64) (*File, error) {
	archive, err := zip.NewReader(content, size)
	if err != nil {
		return nil, damaged("zip archive", err)
	}
	f := &File{ctx: ctx, parts: map[string]*zip.File{}}
	room := uint64(MaxBytes)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return nil, fmt.Errorf("the workbook unzips to more than %d bytes, which is the limit; "+
				"split it or save it as CSV", int64(MaxBytes))
		}
		room -= part.UncompressedSize64
		key := partKey(part.Name)
		if _, twice := f.parts[key]; twice {
			part = nil
		}
		f.parts[key] = part
	}
	if !slices.ContainsFunc(archive.File, func(part *zip.File) bool { return isWorkbookPart(part.Name) }) &&
		len(archive.File) > 0 {
		return nil, fmt.Errorf("this is a zip archive that holds %q, and no xlsx workbook; "+
			"unpack it, or save an ods sheet or NumPy's npz as CSV", archive.File[0].Name)
	}
	root, err := f.links("")
	if err != nil {
		return nil, err
	}
	for _, link := range root {
		if link.Type == "officeDocument" {
			return f, f.readWorkbook(link.Target)
		}
	}
	return nil, damaged("_rels/.rels", errMissing)
}

func isWorkbookPart(name string) bool {
	return strings.HasPrefix(partKey(name), "xl/") || strings.HasSuffix(name, ".rels")
}

func (f *File) readWorkbook(name string) error {
	var book struct {
		XMLName    xml.Name `xml:"workbook"`
		Properties struct {
			Date1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	if err := f.decode(name, &book); err != nil {
		return err
	}
	f.Date1904 = book.Properties.Date1904
	links, err := f.links(name)
	if err != nil {
		return err
	}
	byID, byType := map[string]link{}, map[string]string{}
	for _, link := range links {
		byID[link.ID], byType[link.Type] = link, link.Target
	}
	// Some programs leave out the link to one of these parts, and others the
	// part itself. Only a cell that needs an absent part is an error.
	optional := func(kind string, use func(*part) error) error {
		target := cmp.Or(byType[kind], path.Join(path.Dir(name), kind+".xml"))
		if _, present := f.parts[partKey(target)]; !present {
			return nil
		}
		return f.read(target, use)
	}
	var styles styleSheet
	readStyles := func(p *part) error { return p.Decode(&styles) }
	if err := cmp.Or(optional("sharedStrings", f.readStrings), optional("styles", readStyles)); err != nil {
		return err
	}
	f.formats = styles.formats()
	for _, s := range book.Sheets {
		if link, ok := byID[s.Link]; link.Type == "worksheet" {
			f.Sheets = append(f.Sheets, Sheet{s.Name, s.State == "hidden" || s.State == "veryHidden", link.Target})
		} else if !ok && s.Link != "" { // a macro module is listed without a link
			return damaged(fmt.Sprintf("sheet %q", s.Name), errMissing)
		}
	}
	return nil
}

func (f *File) readStrings(p *part) error {
	const overhead = 32 // bytes for a string in a growing slice
	for size := 0; size <= maxStrings; {
		var text richText
		if err := p.next("si", &text); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
		f.strings = append(f.strings, text.String())
		size += overhead + len(f.strings[len(f.strings)-1])
	}
	return errManyStrings
}

// A link is a relationship from one part to another.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"` // the last word of its URI
	Target string `xml:",attr"` // from the root of the archive
}

// links returns the relationships of a part, or of the archive if name is empty.
func (f *File) links(name string) ([]link, error) {
	var all struct {
		Links []link `xml:"Relationship"`
	}
	dir, file := path.Split(name)
	err := f.decode(dir+"_rels/"+file+".rels", &all)
	for i, l := range all.Links {
		if l.Target = strings.ReplaceAll(l.Target, `\`, "/"); !path.IsAbs(l.Target) {
			l.Target = path.Join(dir, l.Target)
		}
		all.Links[i] = link{l.ID, path.Base(l.Type), l.Target}
	}
	return all.Links, err
}

// partKey returns the form in which the names of parts are compared.
func partKey(name string) string {
	return strings.ToLower(path.Join("/", strings.ReplaceAll(name, `\`, "/")))
}

var errMissing = errors.New("missing, or there twice")

func damaged(what string, err error) error {
	if _, limit := errors.AsType[limitError](err); limit {
		return err
	}
	return fmt.Errorf("not a readable xlsx workbook (%q: %w); "+
		"fetch it again, or repair it in a spreadsheet and save it as xlsx or CSV", what, err)
}

// A part is an XML file of the archive, being read.
type part struct {
	*xml.Decoder
	ctx     context.Context
	content io.Reader
	taken   int // bytes, since the last token that was passed over
	depth   Depth
}

func (f *File) open(name string) (*part, error) {
	file := f.parts[partKey(name)]
	if file == nil {
		return nil, errMissing
	}
	content, err := file.Open()
	p := &part{ctx: f.ctx, content: content}
	p.Decoder = xml.NewDecoder(p)
	p.CharsetReader = charset.NewReaderLabel
	return p, err
}

func (p *part) Read(buffer []byte) (int, error) {
	if err := p.ctx.Err(); err != nil {
		return 0, err
	}
	if p.taken > maxElement {
		return 0, errLargeElement
	}
	n, err := p.content.Read(buffer)
	p.taken += n
	return n, err
}

// find reads up to the next element of a name, or io.EOF.
func (p *part) find(name string) (*xml.StartElement, error) {
	for {
		p.taken = 0
		token, err := p.Token()
		if start, ok := token.(xml.StartElement); ok && start.Name.Local == name {
			return new(start), nil
		}
		if err := cmp.Or(err, p.depth.Follow(token)); err != nil {
			return nil, err
		}
	}
}

// next decodes the next element of a name, or returns io.EOF.
func (p *part) next(name string, into any) error {
	start, err := p.find(name)
	if err != nil {
		return err
	}
	return p.DecodeElement(into, start)
}

// read hands a part to use, then reads on to its end, where archive/zip
// compares the checksum.
func (f *File) read(name string, use func(*part) error) error {
	p, err := f.open(name)
	if err == nil {
		err = use(p)
		if _, limit := errors.AsType[limitError](err); !limit {
			err = cmp.Or(p.skipRest(), err) // a wrong sum explains any other error
		}
	}
	if err != nil {
		return damaged(name, err)
	}
	return nil
}

func (p *part) skipRest() error {
	for p.ctx.Err() == nil {
		if _, err := io.CopyN(io.Discard, p.content, maxElement); err == io.EOF {
			return nil
		} else if err != nil {
			return err
		}
	}
	return p.ctx.Err()
}

func (f *File) decode(name string, into any) error {
	return f.read(name, func(p *part) error { return p.Decode(into) })
}
