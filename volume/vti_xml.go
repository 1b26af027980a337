package volume

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
)

func isVTKXML(head []byte) bool {
	return startsWith("<")(head) && bytes.Contains(head, []byte("<VTKFile"))
}

// vtiDocument is the markup of a .vti file, without its values.
type vtiDocument struct {
	file, image    fields
	pieces         []vtiPiece
	appendedOffset int64 // 0 without an AppendedData element
	appendedBase64 bool
}

type vtiPiece struct {
	fields
	arrays []*vtiArray
}

type vtiArray struct {
	fields
	cells      bool
	textOffset int64 // of inline values, or 0
}

// markupReader feeds the XML decoder tags only. The text between them can be
// gigabytes, which the decoder would hold in memory.
type markupReader struct {
	*bufio.Reader
	offset int64
	markup int
}

func (r *markupReader) ReadByte() (byte, error) {
	if r.markup++; r.markup > maxHeaderBytes {
		return 0, tooLarge("more than %d MiB of XML markup", maxHeaderBytes>>20)
	}
	r.offset++
	return r.Reader.ReadByte()
}

// skipText moves to the next tag, and reports whether it passed more than space.
func (r *markupReader) skipText() (filled bool, err error) {
	for {
		text, err := r.ReadSlice('<')
		if err == nil {
			text, err = text[:len(text)-1], r.UnreadByte()
		}
		r.offset += int64(len(text))
		filled = filled || len(bytes.TrimSpace(text)) > 0
		if !errors.Is(err, bufio.ErrBufferFull) {
			return filled, err
		}
	}
}

func readVTIDocument(file io.ReaderAt) (*vtiDocument, error) {
	in := &markupReader{Reader: readerFrom(file, 0)}
	decoder := xml.NewDecoder(in)
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	doc := &vtiDocument{}
	var open []string
	for {
		start := in.offset
		filled, err := in.skipText()
		if errors.Is(err, io.EOF) && len(open) == 0 {
			return nil, corrupt("no VTKFile element")
		}
		if err != nil {
			return nil, readFailure(err)
		}
		if filled && len(open) == arrayDepth && isArrayElement(open[len(open)-1]) && isAttributeData(open[len(open)-2]) {
			if arrays := doc.pieces[len(doc.pieces)-1].arrays; arrays[len(arrays)-1].textOffset == 0 {
				arrays[len(arrays)-1].textOffset = start
			}
		}
		token, err := decoder.RawToken()
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			if syntax.Msg == "unexpected EOF" {
				return nil, truncated("the file ends inside an XML tag")
			}
			return nil, corrupt("XML near byte %d: %+q", in.offset, syntax.Msg)
		}
		if err != nil {
			return nil, readFailure(err)
		}
		switch element := token.(type) {
		case xml.EndElement:
			if open = open[:max(0, len(open)-1)]; len(open) == 0 {
				return doc, nil
			}
		case xml.StartElement:
			open = append(open, element.Name.Local)
			if element.Name.Local == "AppendedData" {
				return doc, doc.findAppended(in, attributes(element))
			}
			if err := doc.add(open, attributes(element)); err != nil {
				return nil, err
			}
		}
	}
}

// arrayDepth is that of VTKFile/ImageData/Piece/PointData/DataArray.
const arrayDepth = 5

func isArrayElement(name string) bool  { return name == "DataArray" || name == "Array" }
func isAttributeData(name string) bool { return name == "PointData" || name == "CellData" }

func attributes(element xml.StartElement) (f fields) {
	for _, a := range element.Attr {
		f.set(a.Name.Local, a.Value)
	}
	return f
}

const maxPieces = 1 << 10

func (doc *vtiDocument) add(open []string, attrs fields) error {
	switch name := open[len(open)-1]; {
	case len(open) == 1:
		if name != "VTKFile" {
			return corrupt("the root element is %.40q, not VTKFile", name)
		}
		if doc.file = attrs; attrs.text("type") != "ImageData" {
			return unsupported("VTK XML type %.40q; only ImageData is a volume", attrs.text("type"))
		}
	case name == "ImageData":
		doc.image = attrs
	case len(open) == 3 && name == "Piece":
		if doc.pieces = append(doc.pieces, vtiPiece{fields: attrs}); len(doc.pieces) > maxPieces {
			return tooLarge("more than %d pieces", maxPieces)
		}
	case len(open) == arrayDepth && isArrayElement(name) && isAttributeData(open[len(open)-2]):
		if open[2] != "Piece" {
			return corrupt("an array outside any Piece")
		}
		piece := &doc.pieces[len(doc.pieces)-1]
		piece.arrays = append(piece.arrays, &vtiArray{fields: attrs, cells: open[len(open)-2] == "CellData"})
	}
	return nil
}

// findAppended notes the position after the underscore that opens the data.
func (doc *vtiDocument) findAppended(in *markupReader, attrs fields) error {
	switch encoding := fieldKey(attrs.text("encoding")); encoding {
	case "base64":
		doc.appendedBase64 = true
	case "raw":
	default:
		return unsupported("AppendedData encoding %.40q", encoding)
	}
	for {
		b, err := in.ReadByte()
		if err != nil {
			return readFailure(err)
		}
		if b == '_' {
			doc.appendedOffset = in.offset
			return nil
		}
		if !isSpace(b) {
			return corrupt("AppendedData does not begin with an underscore")
		}
	}
}
