package zarr

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-cugl/cugl/internal/reading"
	"github.com/go-cugl/cugl/volume/internal/chunked"
)

// Array is a node's array. Its Fill is for the caller to set from FillValue.
type Array struct {
	chunked.Array
	FillValue json.RawMessage
	// Names has a name for each axis, or is nil. A name may be empty.
	Names []string

	node      *Node
	keyPrefix string
	separator string
	stored    *pipeline // of one file
	indexes   indexCache
	newest    atomic.Int64 // when the latest file that has been read was written
}

// Shape returns an array's sizes, whether or not its values can be read.
func (n *Node) Shape() []int {
	var m struct{ Shape []int }
	_ = json.Unmarshal(n.metadata, &m) // Array reports what is wrong
	return m.Shape
}

// Array reads what the metadata says of an array's type, chunks and codecs.
func (n *Node) Array() (*Array, error) {
	if !n.IsArray {
		return nil, n.In("", reading.Corrupt("a group in place of an array"))
	}
	a := &Array{node: n}
	file, parse := "zarr.json", a.parseV3
	if n.Version == 2 {
		file, parse = ".zarray", a.parseV2
	}
	if err := parse(); err != nil {
		return nil, n.In(file, err)
	}
	if a.Names != nil && len(a.Names) != len(a.Shape) {
		return nil, n.In(file, reading.Corrupt("%d names for %d axes", len(a.Names), len(a.Shape)))
	}
	if a.separator != "." && a.separator != "/" {
		return nil, n.In(file, reading.Unsupported("the separator %.40q in chunk keys", a.separator))
	}
	decoded := a.stored
	if decoded.readsInParts() {
		decoded = decoded.shard.inner
	}
	a.Chunk, a.Order = decoded.shape, decoded.order
	a.NewDecoder = func() chunked.Decoder { return &decoder{Array: a} }
	described, err := os.Stat(n.file(file))
	if err != nil {
		return nil, err
	}
	a.noteWritten(described)
	a.Rewritten = func(since time.Time) bool {
		now, err := os.Stat(n.file(file))
		if err != nil {
			return isAbsent(err)
		}
		return !os.SameFile(described, now) || !now.ModTime().Equal(described.ModTime()) || a.newest.Load() > since.UnixNano()
	}
	return a, nil
}

// noteWritten passes over times in the future, which another machine's clock gave.
func (a *Array) noteWritten(file fs.FileInfo) {
	written := file.ModTime().UnixNano()
	for was := a.newest.Load(); written > was && written <= time.Now().UnixNano(); was = a.newest.Load() {
		a.newest.CompareAndSwap(was, written)
	}
}

var numPyType = regexp.MustCompile(`^([<>][uif][1248]|[<>|][uib]1)$`)

func (a *Array) parseV2() error {
	var m struct {
		Version       int `json:"zarr_format"`
		Shape, Chunks []int
		Type          json.RawMessage `json:"dtype"`
		Order         string
		FillValue     json.RawMessage `json:"fill_value"`
		Separator     string          `json:"dimension_separator"`
		Compressor    json.RawMessage
		Filters       []json.RawMessage
	}
	if err := json.Unmarshal(a.node.metadata, &m); err != nil {
		return Malformed(err)
	}
	if m.Version != 2 {
		return reading.Unsupported("zarr_format %d", m.Version)
	}
	var dtype string
	if json.Unmarshal(m.Type, &dtype) != nil {
		return reading.Unsupported("a structured dtype")
	}
	if !numPyType.MatchString(dtype) || dtype[1:] == "f1" {
		return reading.Unsupported("dtype %.40q", dtype)
	}
	a.BigEndian, a.Kind, a.Size = dtype[0] == '>', dtype[1], int(dtype[2]-'0')
	if a.Kind == 'b' {
		a.Kind = 'u'
	}
	a.Shape, a.FillValue, a.separator = m.Shape, m.FillValue, cmp.Or(m.Separator, ".")
	if m.Separator == "" && len(a.Shape) > 1 && a.hasChunkFolders() {
		a.separator = "/"
	}
	if names, ok := a.node.Attributes["_ARRAY_DIMENSIONS"]; ok {
		if err := json.Unmarshal(names, &a.Names); err != nil {
			return reading.Corrupt("_ARRAY_DIMENSIONS is not a list of names")
		}
	}
	if err := chunked.CheckChunk(m.Chunks, len(a.Shape), a.Size); err != nil {
		return err
	}
	a.stored = &pipeline{shape: m.Chunks, order: chunked.RowMajor(len(a.Shape))}
	switch m.Order {
	case "C":
	case "F":
		slices.Reverse(a.stored.order)
	default:
		return reading.Unsupported("order %.40q", m.Order)
	}
	for _, config := range append(m.Filters, m.Compressor) {
		var named *struct{ ID string }
		if config == nil {
			continue
		}
		if err := json.Unmarshal(config, &named); err != nil {
			return Malformed(err)
		}
		if named == nil {
			continue
		}
		if err := a.addBytesCodec(a.stored, extension{named.ID, config}); err != nil {
			return err
		}
	}
	return nil
}

// hasChunkFolders finds the nested stores that were written before the
// metadata could state a separator. They would otherwise read as empty.
func (a *Array) hasChunkFolders() bool {
	folder, err := os.Open(a.node.file(""))
	if err != nil {
		return false
	}
	defer func() { _ = folder.Close() }() // it was only read
	entries, _ := folder.ReadDir(16)
	return slices.ContainsFunc(entries, func(e os.DirEntry) bool {
		_, err := strconv.Atoi(e.Name())
		return err == nil && e.IsDir()
	})
}

// extension is how version 3 names a type, grid, key encoding or codec.
type extension struct {
	Name          string
	Configuration json.RawMessage
}

// UnmarshalJSON also takes the short form, which is the name alone.
func (e *extension) UnmarshalJSON(text []byte) error {
	if json.Unmarshal(text, &e.Name) == nil {
		return nil
	}
	type long extension
	return json.Unmarshal(text, (*long)(e))
}

func (e extension) configure(config any) error {
	if e.Configuration == nil {
		return nil
	}
	return Malformed(json.Unmarshal(e.Configuration, config))
}

var dataTypes = map[string]string{
	"bool": "u1", "uint8": "u1", "uint16": "u2", "uint32": "u4", "uint64": "u8",
	"int8": "i1", "int16": "i2", "int32": "i4", "int64": "i8", "float16": "f2", "float32": "f4", "float64": "f8",
}

func (a *Array) parseV3() error {
	var m struct {
		Shape        []int
		Type         extension       `json:"data_type"`
		Grid         extension       `json:"chunk_grid"`
		Keys         extension       `json:"chunk_key_encoding"`
		FillValue    json.RawMessage `json:"fill_value"`
		Names        []string        `json:"dimension_names"`
		Transformers []extension     `json:"storage_transformers"`
		Codecs       []extension
	}
	if err := cmp.Or(Malformed(json.Unmarshal(a.node.metadata, &m)), refuseUnknownFields(a.node.metadata)); err != nil {
		return err
	}
	dataType, known := dataTypes[m.Type.Name]
	switch {
	case !known:
		return reading.Unsupported("data type %.40q", m.Type.Name)
	case m.Grid.Name != "regular":
		return reading.Unsupported("chunk grid %.40q", m.Grid.Name)
	case len(m.Transformers) > 0:
		return reading.Unsupported("storage transformer %.40q", m.Transformers[0].Name)
	}
	a.Kind, a.Size = dataType[0], int(dataType[1]-'0')
	a.Shape, a.FillValue, a.Names = m.Shape, m.FillValue, m.Names
	var keys struct{ Separator string }
	var grid struct {
		Shape []int `json:"chunk_shape"`
	}
	err := cmp.Or(m.Keys.configure(&keys), m.Grid.configure(&grid))
	switch {
	case err != nil:
		return err
	case m.Keys.Name == "default":
		a.separator = cmp.Or(keys.Separator, "/")
		a.keyPrefix = "c" + a.separator
	case m.Keys.Name == "v2":
		a.separator = cmp.Or(keys.Separator, ".")
	default:
		return reading.Unsupported("chunk key encoding %.40q", m.Keys.Name)
	}
	if len(grid.Shape) != len(a.Shape) {
		return chunked.CheckChunk(grid.Shape, len(a.Shape), a.Size)
	}
	a.stored, err = a.parseCodecs(grid.Shape, chunked.RowMajor(len(a.Shape)), m.Codecs, 0)
	return err
}

var arrayFields = []string{"zarr_format", "node_type", "shape", "data_type", "chunk_grid", "chunk_key_encoding",
	"fill_value", "codecs", "attributes", "storage_transformers", "dimension_names"}

// refuseUnknownFields follows the specification: another field may change what
// the chunks mean, unless it says that it need not be understood.
func refuseUnknownFields(metadata []byte) error {
	var fields map[string]any
	if err := json.Unmarshal(metadata, &fields); err != nil {
		return Malformed(err)
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		field, _ := fields[name].(map[string]any)
		if !slices.Contains(arrayFields, name) && fields[name] != nil && field["must_understand"] != false {
			return reading.Unsupported("the field %.40q", name)
		}
	}
	return nil
}
