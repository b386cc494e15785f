package xlsx

import (
	"encoding/xml"
	"fmt"
)

// Limits that keep a small archive from filling the memory.
const (
	// MaxBytes limits the size of a workbook once unzipped.
	MaxBytes = 2 << 30
	// maxElement limits what is decoded at once, such as a row or the styles. A cell holds 32,767 characters.
	maxElement = 32 << 20
	// maxStrings limits the shared strings, which are all kept, in bytes of memory.
	maxStrings = 512 << 20
	// maxDepth is far beyond that of any format that is read.
	maxDepth = 100
)

// A limitError is a refusal of something that may well be intact.
type limitError string

func (e limitError) Error() string { return string(e) + ", which is the limit; save the table as CSV" }

var (
	errLargeElement = limitError(fmt.Sprintf("a cell, row or list of the workbook takes more than %d bytes",
		maxElement))
	errManyStrings = limitError(fmt.Sprintf("the workbook's texts take more than %d bytes", maxStrings))
	errDeep        = limitError(fmt.Sprintf("the XML nests more than %d elements deep", maxDepth))
)

// A Depth counts the open elements of an XML stream, each of which encoding/xml keeps in memory.
type Depth int

// Follow takes the next token, and refuses one that nests too deep.
func (d *Depth) Follow(token xml.Token) error {
	switch token.(type) {
	case xml.StartElement:
		*d++
	case xml.EndElement:
		*d--
	}
	if *d > maxDepth {
		return errDeep
	}
	return nil
}
