package table

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/stackpinn/stackpinn/internal/input/table/xlsx"
)

var xmlStart = regexp.MustCompile(`^\s*<(\?xml|!--|detector|additional)`)

func isXML(head []byte) bool { return xmlStart.Match(head) && !htmlStart.Match(head) }

// The attributes of an induction loop's output and of its declaration, as SUMO's
// documentation gives them under "Induction Loops Detectors (E1)".
var (
	intervalHeader = []string{
		"begin", "end", "id", "nVehContrib", "flow", "occupancy", "speed", "harmonicMeanSpeed", "length", "nVehEntered",
	}
	loopHeader = []string{"id", "lane", "pos"}
)

// sumo is the source for XML in which each of some elements is a row, and its attributes are the cells.
type sumo struct {
	xml    *xml.Decoder
	limit  *io.LimitedReader // renewed for each token
	header []string
	root   string
	depth  xlsx.Depth
	first  *xml.StartElement // read ahead, to tell the header
}

func (r *Reader) startSUMO(in io.Reader) error {
	s := &sumo{limit: &io.LimitedReader{R: in}}
	s.xml = xml.NewDecoder(bufio.NewReader(s.limit))
	s.xml.CharsetReader = func(_ string, in io.Reader) (io.Reader, error) { return in, nil } // it is decoded already
	first, err := s.nextElement()
	switch {
	case err == nil && first.Name.Local != "interval":
		s.header = loopHeader
	case err == nil && attribute(first, "nVehContrib") != "":
		// Older versions write no harmonic mean.
		absent := func(name string) bool { return name == "harmonicMeanSpeed" && attribute(first, name) == "" }
		s.header = slices.DeleteFunc(slices.Clone(intervalHeader), absent)
	case err == nil || err == io.EOF:
		return fmt.Errorf("this is XML with the root <%s>; "+
			"of XML, only the intervals of SUMO's induction loops (E1) are read, so %s", s.root, saveCSV)
	default:
		return err
	}
	s.first = &first
	r.setHeader(s.header)
	r.source, r.layout, r.options.Decimal = s, SUMO, "point"
	return nil
}

// nextElement returns the next that can be a row.
func (s *sumo) nextElement() (xml.StartElement, error) {
	for {
		s.limit.N = maxRowBytes
		token, err := s.xml.Token()
		if line, _ := s.xml.InputPos(); line > MaxRows {
			return xml.StartElement{}, errTooLong
		}
		if _, broken := errors.AsType[*xml.SyntaxError](err); broken {
			err = fmt.Errorf("%w; if the simulation was stopped early, run it to its end", err)
		}
		if err != nil {
			return xml.StartElement{}, err
		}
		if err := s.depth.Follow(token); err != nil {
			return xml.StartElement{}, err
		}
		element, ok := token.(xml.StartElement)
		switch {
		case !ok:
		case s.root == "":
			if s.root = element.Name.Local; !strings.HasPrefix(s.root, "detector") && !strings.HasPrefix(s.root, "add") {
				return element, io.EOF
			}
		case slices.Contains([]string{"interval", "inductionLoop", "e1Detector"}, element.Name.Local):
			return element, nil
		}
	}
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (s *sumo) next() (cells []string, line int, err error) {
	var element xml.StartElement
	if s.first != nil {
		element, s.first = *s.first, nil
	} else if element, err = s.nextElement(); err != nil {
		return nil, 0, err
	}
	for _, name := range s.header {
		value := attribute(element, name)
		if name != "id" && name != "pos" && strings.TrimRight(value, ".0") == "-1" { // no vehicle came
			value = ""
		}
		cells = append(cells, value)
	}
	line, _ = s.xml.InputPos()
	return cells, line, nil
}
