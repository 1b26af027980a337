package volume

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/go-cugl/cugl/volume/internal/native"
)

// Times returns the time of each frame of a .pvd collection, or of what
// [Convert] made of one, and nil for other files.
func (f *File) Times() []float64 { return slices.Clone(f.times) }

// series is a volume that is stored as one file a step or a slice.
type series struct {
	folder   string
	names    []string  // relative to folder, or absolute
	times    []float64 // if the files are known to be steps
	options  Options   // for each file
	chosenAs string    // how Select picked this series from others
	members  []seriesFile
}

// seriesFile is what the header of one file says.
type seriesFile struct {
	Header
	array  string // the VTK array that was chosen
	levels int
	inputs []string
}

func (s *series) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.folder, name)
}

// named says in which file an error was found.
func (s *series) named(name string, err error) error {
	if errors.Is(err, ErrChoiceNeeded) && s.chosenAs != "" {
		err = fmt.Errorf("%w; put %q before the choice", err, s.chosenAs+"/")
	}
	return fmt.Errorf("%.200q: %w", name, err)
}

func (s *series) openFile(name string, opts Options) (seriesFile, source, error) {
	r := &request{path: s.path(name), Options: opts, inSeries: true}
	h, source, err := r.open()
	if err != nil {
		return seriesFile{}, nil, s.named(name, err)
	}
	return seriesFile{h, r.array, r.levels, r.inputs(source)}, source, nil
}

// openAlone reads the first file as if it had been named itself.
func (s *series) openAlone(r *request) (Header, source, error) {
	alone := &request{path: s.path(s.names[0]), Options: s.options}
	h, source, err := alone.open()
	if err != nil {
		return h, nil, s.named(s.names[0], err)
	}
	r.uses(alone.inputs(source)...)
	r.offeredChoice, r.levels, r.times = true, alone.levels, alone.times
	return h, source, nil
}

// isOneVolume reports whether the files are an OME-TIFF set, each of which opens the whole.
func (s *series) isOneVolume(names []string) bool {
	var inputs [2][]string
	for i, name := range []string{names[0], names[len(names)-1]} {
		if extension := extensionOf(name); extension != ".tif" && extension != ".tiff" {
			return false
		}
		m, source, err := s.openFile(name, Options{})
		if errors.Is(err, ErrChoiceNeeded) {
			m, source, err = s.openFile(name, Options{Select: "0"})
		}
		if err != nil {
			return false // opening the series says why
		}
		source.close()
		inputs[i] = m.inputs
	}
	return slices.Contains(inputs[0], inputs[1][0]) || slices.Contains(inputs[1], inputs[0][0])
}

// open reads every header, so that a file that does not belong is refused now.
func (s *series) open(r *request) (Header, source, error) {
	s.members = make([]seriesFile, len(s.names))
	err := native.Each(len(s.names), func(_, i int) error {
		m, source, err := s.openFile(s.names[i], s.options)
		if err == nil {
			source.close()
			s.members[i] = m
		}
		return err
	})
	if err != nil {
		return Header{}, nil, err
	}
	if err := s.checkSeparate(); err != nil {
		return Header{}, nil, err
	}
	h := s.members[0].Header
	stacked := s.times == nil && h.Dims[2] == 1
	r.offeredChoice, r.levels, r.times = true, s.members[0].levels, s.times
	for i := range s.members {
		if err := s.checkFile(i, stacked); err != nil {
			return h, nil, err
		}
		r.uses(s.members[i].inputs...)
		r.levels, s.members[i].inputs = min(r.levels, s.members[i].levels), nil
	}
	s.mergeFacts(&h)
	var reader source = &stepsSource{series: s, rescaleTo: s.unifyScales(&h)}
	if h.Frames = len(s.names); stacked {
		reader = &slicesSource{*reader.(*stepsSource), h.planeBytes()}
		h.Dims[2], h.Frames = len(s.names), 1
		if err := s.placeSlices(&h); err != nil {
			return h, nil, err
		}
	}
	_, err = checkedBytes(h.Type, h.Dims[0], h.Dims[1], h.Dims[2], h.Frames)
	return h, reader, err
}

// checkSeparate refuses a file that reads another of the series, whose planes
// would then be there twice.
func (s *series) checkSeparate() error {
	names := make(map[string]string, len(s.names))
	for _, name := range s.names {
		names[s.path(name)] = name
	}
	for i := range s.members {
		for _, path := range s.members[i].inputs[1:] {
			if other, ok := names[path]; ok {
				return corrupt("%.200q and %.200q are parts of one volume, among others; open one of them", s.names[i], other)
			}
		}
	}
	return nil
}

// samePlace is how far apart, in voxels, two files may put the same voxel.
// Headers round their numbers.
const samePlace = 0.02

// checkFile holds a file against the first. Slices may differ in origin.
func (s *series) checkFile(i int, stacked bool) error {
	first, m := &s.members[0], &s.members[i]
	differ := func(what string, a, b any) error {
		return corrupt("the files differ in %s: %v in %.200q and %v in %.200q", what, a, s.names[0], b, s.names[i])
	}
	quote := func(text string) string { return fmt.Sprintf("%.80q", text) }
	switch {
	case m.Frames > 1:
		return unsupported("%.200q has %d frames, where a file of a series holds one step or slice", s.names[i], m.Frames)
	case m.Dims != first.Dims:
		return differ("size", first.Dims, m.Dims)
	case m.Type != first.Type:
		return differ("type", first.Type, m.Type)
	case m.array != first.array:
		return differ("their array", quote(first.array), quote(m.array))
	case m.Unit != first.Unit:
		return differ("unit", quote(first.Unit), quote(m.Unit))
	case m.ValueUnit != first.ValueUnit:
		return differ("the values' unit", quote(first.ValueUnit), quote(m.ValueUnit))
	}
	for axis, n := range m.Dims {
		if m.column(axis).sub(first.column(axis)).length()*float64(n) > samePlace*first.Spacing[axis] {
			return differ("the step along "+"xyz"[axis:axis+1], first.column(axis), m.column(axis))
		}
	}
	if !stacked && m.column(3).sub(first.column(3)).length() > samePlace*slices.Min(first.Spacing[:]) {
		return differ("origin", first.column(3), m.column(3))
	}
	return nil
}

// placeSlices takes the step from the slices' origins, unless they all have the same.
func (s *series) placeSlices(h *Header) error {
	origin, last := h.column(3), len(s.members)-1
	inPlane := samePlace * min(h.Spacing[0], h.Spacing[1])
	if !slices.ContainsFunc(s.members, func(m seriesFile) bool { return m.column(3).sub(origin).length() > inPlane }) {
		return nil
	}
	step := s.members[last].column(3).sub(origin).scale(1 / float64(last))
	if h.setColumn(2, step); !h.invertible() {
		i := slices.IndexFunc(s.members, func(m seriesFile) bool { return m.column(3).sub(origin).length() > inPlane })
		return corrupt("the slices do not stack: %.200q has the origin %v, and %.200q has %v", s.names[0], origin, s.names[i], s.members[i].column(3))
	}
	worst, worstBy, uneven := 0, 0.0, false
	for i := 1; i <= last; i++ {
		at := s.members[i].column(3)
		uneven = uneven || at.sub(origin).sub(step.scale(float64(i))).length() > samePlace*step.length()
		if by := at.sub(s.members[i-1].column(3)).sub(step).length(); by > worstBy {
			worst, worstBy = i, by
		}
	}
	if uneven {
		return corrupt("the slices are not evenly placed: the step from %.200q to %.200q is %.6g, and the mean step %.6g",
			s.names[worst-1], s.names[worst], s.members[worst].column(3).sub(s.members[worst-1].column(3)), step)
	}
	return nil
}

// mergeFacts keeps what all the files say about showing them.
func (s *series) mergeFacts(h *Header) {
	const mostNotices = 8
	for i := range s.members {
		m := &s.members[i]
		if m.Window != h.Window {
			h.Window = [2]float64{}
		}
		if m.labels != h.labels && h.labels != "" {
			h.labels = ""
			h.notify("the labels' names and colours are left out, because %.80q and %.80q differ in them", s.names[0], s.names[i])
		}
		h.Oriented, h.LabelMap, h.Inverted = h.Oriented && m.Oriented, h.LabelMap && m.LabelMap, h.Inverted && m.Inverted
		if m.notices == s.members[0].notices {
			continue
		}
		for _, notice := range m.Notices() {
			if len(h.Notices()) < mostNotices {
				h.notify("%.80q: %s", s.names[i], notice)
			}
		}
	}
}

// unifyScales returns 0 if the files share a slope and an intercept. Otherwise
// h gets a floating-point type, which is returned, for the scaled values.
func (s *series) unifyScales(h *Header) Type {
	if !slices.ContainsFunc(s.members, func(m seriesFile) bool { return m.Slope != h.Slope || m.Intercept != h.Intercept }) {
		return 0
	}
	wide := h.Type.Size() > 2 && h.Type != Float32
	if h.Type, h.Slope, h.Intercept = Float32, 1, 0; wide {
		h.Type = Float64
	}
	return h.Type
}
