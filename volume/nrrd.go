package volume

import (
	"bufio"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
)

// nrrdTypes adds NRRD's spellings, as field keys, to those of ParseType.
var nrrdTypes = map[string]Type{
	"signedchar": Int8, "unsignedchar": Uint8,
	"shortint": Int16, "signedshort": Int16, "signedshortint": Int16,
	"unsignedshort": Uint16, "unsignedshortint": Uint16,
	"signedint": Int32, "unsignedint": Uint32,
	"longlong": Int64, "longlongint": Int64, "signedlonglong": Int64, "signedlonglongint": Int64,
	"ulonglong": Uint64, "unsignedlonglong": Uint64, "unsignedlonglongint": Uint64,
}

var nrrdEncodings = map[string]encoding{
	"raw": plain, "gzip": gzipped, "gz": gzipped, "bzip2": bzipped, "bz2": bzipped,
	"hex": hexText, "ascii": numberText, "text": numberText, "txt": numberText,
}

// nrrdSpaces gives the signs that turn each space into RAS.
var nrrdSpaces = map[string]vec3{
	"right-anterior-superior": {1, 1, 1}, "ras": {1, 1, 1}, "rast": {1, 1, 1},
	"left-anterior-superior": {-1, 1, 1}, "las": {-1, 1, 1}, "last": {-1, 1, 1},
	"left-posterior-superior": lpsToRAS, "lps": lpsToRAS, "lpst": lpsToRAS,
	"scanner-xyz": {1, 1, 1}, "3d-right-handed": {1, 1, 1}, "3d-left-handed": {1, 1, -1},
	"right-up": {1, 1, 1}, "right-down": {1, -1, 1},
}

type nrrdHeader struct {
	fields
	dataOffset int64    // of attached data
	listed     []string // the lines after "data file: LIST"
}

func openNRRD(r *request) (Header, source, error) {
	h := newHeader("NRRD")
	n, err := readNRRDHeader(r)
	if err != nil {
		return h, nil, err
	}
	n.require("type", "dimension", "sizes", "encoding")
	rank := n.integer("dimension", 1)
	if rank < 1 || rank > 16 {
		return h, nil, corrupt("dimension is %d, not 1 to 16", rank)
	}
	sizes := n.ints("sizes", rank, 1)
	if n.err != nil {
		return h, nil, n.err
	}
	name := strings.TrimSuffix(fieldKey(n.text("type")), "_t")
	if h.Type = nrrdTypes[name]; h.Type == 0 {
		if h.Type, err = ParseType(name); err != nil || h.Type == Float16 {
			return h, nil, unsupported("NRRD type %.40q", n.text("type"))
		}
	}
	axes := n.geometry(&h, sizes)
	if n.err != nil {
		return h, nil, n.err
	}
	l, err := r.arrange(&h, axes)
	if err != nil {
		return h, nil, err
	}
	regions, err := n.regions(r.path, h.Type, sizes)
	if err != nil {
		return h, nil, err
	}
	endian := strings.ToLower(n.text("endian"))
	if endian != "little" && endian != "big" && h.Type.Size() > 1 && regions[0].encoding != numberText {
		return h, nil, corrupt("%v data needs an endian field of little or big, not %.40q", h.Type, endian)
	}
	s, err := l.source(h.Type, endian == "big", regions...)
	return h, s, err
}

func readNRRDHeader(r *request) (*nrrdHeader, error) {
	lines := newLineReader(r.file)
	magic, err := lines.nextFilled()
	if err != nil {
		return nil, readFailure(err)
	}
	if magic = strings.ToUpper(magic); !strings.HasPrefix(magic, "NRRD") {
		return nil, corrupt("the first line is %.40q, not NRRD0001 to NRRD0005", magic)
	}
	if magic != "NRRD00.01" && (len(magic) != 8 || magic < "NRRD0001" || magic > "NRRD0006") {
		return nil, unsupported("NRRD version %.40q", magic)
	}
	n := &nrrdHeader{}
	for {
		line, err := lines.next()
		n.dataOffset = lines.offset
		if errors.Is(err, io.EOF) {
			return n, nil
		}
		if err != nil {
			return nil, err
		}
		// An empty line ends the header only where data can follow it.
		if line == "" && r.extension() != ".nhdr" && n.has("type") && n.has("sizes") && n.has("encoding") {
			return n, nil
		}
		name, value, ok := strings.Cut(line, ":")
		switch {
		case line == "" || line[0] == '#' || strings.HasPrefix(value, "="):
		case !ok:
			n.require("type", "sizes", "encoding")
			n.fail(corrupt("header line %.40q is not a field", line))
			return nil, n.err
		default:
			n.setOnce(name, value)
			if fieldKey(name) == "datafile" && isList(value) {
				n.listed, err = lines.rest()
				return n, err
			}
		}
	}
}

// isList recognises "LIST" and "LIST 2" in place of a data file's name.
func isList(value string) bool {
	words := strings.Fields(value)
	return len(words) > 0 && len(words) <= 2 && strings.EqualFold(words[0], "LIST")
}

var nrrdVector = regexp.MustCompile(`\([^()]*\)|[^\s()]+|[()]`)

// vectors parses n of "(x,y,z)" or "none", which gives nil. Time components are dropped.
func (n *nrrdHeader) vectors(name string, count int) []*vec3 {
	vectors := make([]*vec3, count)
	words := nrrdVector.FindAllString(n.text(name), count+1)
	if n.has(name) && len(words) != count {
		n.fail(corrupt("%s is %.120q, not %d vectors", name, n.text(name), count))
		return vectors
	}
	for i, word := range words {
		if strings.EqualFold(word, "none") {
			continue
		}
		var values []float64
		for part := range strings.SplitSeq(strings.Trim(word, "()"), ",") {
			v, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
			if err != nil {
				n.fail(corrupt("%s has %.80q, which is not a vector", name, word))
			}
			values = append(values, v)
		}
		if want := n.spaceDimension(); want != 0 && len(values) != want {
			n.fail(corrupt("%s has %.80q in a space of %d dimensions", name, word, want))
		}
		if v := toVec3(values); !math.IsNaN(v[0]) || !math.IsNaN(v[1]) { // all NaN is "none" too
			vectors[i] = &v
		}
	}
	return vectors
}

// spaceDimension returns the length of vectors, or 0 if the header does not say.
func (n *nrrdHeader) spaceDimension() int {
	switch space := strings.ToLower(n.text("space")); {
	case space == "":
		return n.integer("space dimension", 0)
	case strings.HasSuffix(space, "time") || strings.HasSuffix(space, "st"):
		return 4
	case space == "right-up" || space == "right-down":
		return 2
	}
	return 3
}

// geometry sets h.Affine and says what each axis is for.
func (n *nrrdHeader) geometry(h *Header, sizes []int) []axis {
	axes := n.kinds(sizes)
	if n.has("space directions") {
		n.orientedAxes(h, axes)
	} else {
		n.alignedAxes(h, axes)
	}
	if origin := n.vectors("space origin", 1)[0]; origin != nil {
		h.setColumn(3, *origin)
	}
	if n.has("space") {
		name := strings.ToLower(strings.Join(strings.Fields(n.text("space")), "-"))
		signs, ok := nrrdSpaces[strings.TrimSuffix(name, "-time")]
		if !ok {
			n.fail(unsupported("NRRD space %.40q", n.text("space")))
		}
		h.scaleWorld(signs)
	}
	return axes
}

func (n *nrrdHeader) kinds(sizes []int) []axis {
	axes := spaceAxes(sizes...)
	kinds := parseList(&n.fields, "kinds", len(sizes), "", "kind", func(s string) (string, error) { return strings.ToLower(s), nil })
	for i, kind := range kinds {
		switch kind {
		case "", "domain", "space", "none", "???":
		case "time", "list", "stub", "scalar":
			axes[i].role = frameAxis
		case "rgb-color", "rgba-color":
			axes[i].role, axes[i].names = componentAxis, colourNames
		case "complex":
			axes[i].role, axes[i].names = componentAxis, complexNames
		default:
			axes[i].role = componentAxis
		}
	}
	return axes
}

// orientedAxes takes the axes that have a direction as the spatial ones.
func (n *nrrdHeader) orientedAxes(h *Header, axes []axis) {
	h.setSpacing(vec3{})
	spatial := 0
	for i, direction := range n.vectors("space directions", len(axes)) {
		alongTime := direction != nil && *direction == vec3{} && n.spaceDimension() > 3
		switch {
		case direction != nil && !alongTime && spatial < 3:
			axes[i].role = spaceAxis
			h.setColumn(spatial, *direction)
			spatial++
		case axes[i].role == spaceAxis:
			axes[i].role = frameAxis
		}
	}
	if spatial == 0 {
		n.fail(corrupt("space directions gives no axis a direction"))
	}
}

// alignedAxes uses the per-axis fields of files without an orientation.
func (n *nrrdHeader) alignedAxes(h *Header, axes []axis) {
	spacings := n.floats("spacings", len(axes), math.NaN())
	mins, maxs := n.floats("axis mins", len(axes), math.NaN()), n.floats("axis maxs", len(axes), math.NaN())
	centres := strings.Fields(strings.ToLower(n.text("centers") + " " + n.text("centerings")))
	measured := 0
	for _, s := range spacings {
		if !math.IsNaN(s) {
			measured++
		}
	}
	spatial := 0
	for i := range axes {
		if axes[i].role == spaceAxis && measured >= 3 && math.IsNaN(spacings[i]) {
			axes[i].role = frameAxis
		}
		if axes[i].role != spaceAxis || spatial == 3 {
			continue
		}
		intervals, inset := float64(axes[i].size), 0.5
		if i < len(centres) && centres[i] == "node" {
			intervals, inset = intervals-1, 0
		}
		spacing := spacings[i]
		if math.IsNaN(spacing) {
			if spacing = (maxs[i] - mins[i]) / intervals; !isFinite(spacing) {
				spacing = 1
			}
		}
		h.Affine[spatial][spatial] = spacing
		if !math.IsNaN(mins[i]) {
			h.Affine[spatial][3] = mins[i] + inset*spacing
		}
		spatial++
	}
}

func (n *nrrdHeader) regions(path string, t Type, sizes []int) ([]region, error) {
	enc, ok := nrrdEncodings[strings.ToLower(n.text("encoding"))]
	if !ok {
		return nil, unsupported("NRRD encoding %.40q", n.text("encoding"))
	}
	lineSkip, byteSkip := n.integer("line skip", 0), int64(n.integer("byte skip", 0))
	isText := enc == hexText || enc == numberText
	if lineSkip < 0 || byteSkip < atEnd || byteSkip > maxBytes || byteSkip == atEnd && isText {
		n.fail(corrupt("line skip %d and byte skip %d with %s encoding", lineSkip, byteSkip, n.text("encoding")))
	}
	names, err := n.dataFiles(sizes)
	if n.fail(err); n.err != nil {
		return nil, n.err
	}
	regions := []region{{path: path, offset: n.dataOffset}}
	if names != nil {
		regions = make([]region, len(names))
		for i, name := range names {
			regions[i].path = besideHeader(path, name)
		}
	}
	for i := range regions {
		r := &regions[i]
		r.encoding, r.textType = enc, t
		if err := r.skipLines(lineSkip); err != nil {
			return nil, err
		}
		if isText {
			r.offset += byteSkip
		} else {
			r.skip = byteSkip // counted after decompression
		}
	}
	return regions, nil
}

// dataFiles returns nil for attached data.
func (n *nrrdHeader) dataFiles(sizes []int) (names []string, err error) {
	value := n.text("data file")
	pattern, numbers := trailingInts(value)
	switch {
	case value == "":
		return nil, nil
	case isList(value):
		names = n.listed
	case strings.Contains(pattern, "%") && len(numbers) >= 3:
		if names, err = numberedNames(pattern, numbers[0], numbers[1], numbers[2]); err != nil {
			return nil, err
		}
		numbers = numbers[3:]
	default:
		return []string{value}, nil
	}
	fileAxes := max(1, len(sizes)-1)
	if len(numbers) > 0 {
		fileAxes = numbers[0]
	}
	return names, checkFileCount(len(names), sizes, fileAxes)
}

// skipLines moves the region's offset past count lines.
func (r *region) skipLines(count int) error {
	if count == 0 {
		return nil
	}
	file, err := openRegular(r.path)
	if err != nil {
		return err
	}
	defer release(file)
	for in := readerFrom(file, r.offset); count > 0; {
		piece, err := in.ReadSlice('\n')
		r.offset += int64(len(piece))
		if err == nil {
			count--
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return readFailure(err)
		}
	}
	return nil
}
