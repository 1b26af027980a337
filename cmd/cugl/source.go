package main

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/go-cugl/cugl/mesh"
	"github.com/go-cugl/cugl/scene"
)

// maxVolumes is the most volumes and channels that are shown together.
const maxVolumes = scene.MaxMixed

// source is a file from the command line, or a dropped one.
type source struct {
	path        string
	name        string      // for its layer, if not the file's
	own         placedFlags // those that follow it
	sourceFlags             // those, over the ones before all files

	channels []input    // of a volume, which has at least one
	mesh     *mesh.Mesh // nil for a volume
}

// sourcesOf reads nothing. A lone file owns all the flags, wherever they stand.
func sourcesOf(paths []string, flags placedFlags) (all []*source) {
	for i, path := range paths {
		s := &source{path: path, own: flags.at(i + 1), sourceFlags: flags.at(0, i+1).parse()}
		if len(paths) == 1 {
			s.own = flags
		}
		all = append(all, s)
	}
	return all
}

// open reads a volume's header or a whole mesh, to be shown with the others.
func (s *source) open(others []*source) (err error) {
	file, room := s.file, maxVolumes
	for _, other := range others {
		for _, in := range other.channels {
			file.options.Unit, room = cmp.Or(file.options.Unit, in.Header().Unit), room-1
		}
	}
	switch s.channels, err = file.openChannels(s.path); {
	case errors.As(err, new(meshError)):
		return s.openMesh()
	case err != nil:
		return err
	case len(s.channels) > room:
		return usagef("%s: at most %d volumes and channels can be shown together; for a series, put its pattern in quotes, as in 'step*.vti'", s.path, maxVolumes)
	}
	h := s.channels[0].Header()
	if unit := file.options.Unit; unit != "" && h.Unit != "" && h.Unit != unit {
		noticef(s.path, "its lengths are in %.40q, which cannot be converted to %.40q", h.Unit, unit)
	}
	own := s.own.parse()
	if isOn(s.labels) && (own.bounds != nil || own.colors != nil || own.preset != nil || own.iso != nil || isOn(own.log)) {
		noticef(s.path, "--range, --log, --colormap, --preset and --iso do not change a label map")
	}
	// A frame that is asked of all files leaves alone those that have only one.
	if own.file.frame == nil && h.Frames == 1 {
		s.file.frame = nil
	}
	for i := range s.channels {
		err = cmp.Or(err, s.channels[i].choose(s.file.frame))
	}
	return cmp.Or(err, own.checkPositions(s.channels[0].lattice()))
}

// isLabelMap follows --labels, or else the file, unless its own flags are for numbers.
func (s *source) isLabelMap(in input) bool {
	if s.labels != nil {
		return *s.labels
	}
	own := s.own.parse()
	return in.Header().LabelMap && !own.wantsNumbers()
}

// followState has a file of one volume loaded as its saved layer was, as labels or as
// numbers, unless the flags say which. position is that of its layer.
func (s *source) followState(saved []savedLayer, position int) {
	if i := slices.IndexFunc(saved, func(l savedLayer) bool { return l.Name == s.path || l.Name == filepath.Base(s.path) }); i >= 0 {
		position = i
	}
	own := s.own.parse()
	if s.labels != nil || own.wantsNumbers() || len(s.channels) != 1 || position >= len(saved) {
		return
	}
	if l := saved[position]; l.Labels != nil || l.Range != nil {
		s.labels = new(l.Range == nil)
	}
}

// meshFlags are those that a mesh has a use for. A slice passes through the volumes.
var meshFlags = []string{"range", "log", "colormap", "title", "units", "select", "slice"}

// forVolumes names the first flag that a mesh has no use for, if any.
func (p placedFlags) forVolumes() string {
	for _, f := range p {
		if !slices.Contains(meshFlags, f.name) {
			return f.name
		}
	}
	return ""
}

func (s *source) openMesh() (err error) {
	if name := s.own.forVolumes(); name != "" {
		return usagef("--%s is for a volume, and %s is a mesh or point cloud; a flag applies to the file before it", name, s.path)
	}
	if s.mesh, err = readMesh(s.path); err != nil {
		return err
	}
	if _, _, found := s.mesh.Bounds(); !found {
		return fmt.Errorf("%s has no points to show", s.path)
	}
	return nil
}

// frames is 1 unless the file is a time series.
func (s *source) frames() int {
	if s.mesh != nil {
		return 1
	}
	return s.channels[0].Header().Frames
}

func (s *source) paths() []string {
	if s.mesh != nil {
		return []string{s.path}
	}
	return s.channels[0].Paths()
}

func (s *source) close() {
	for _, in := range s.channels {
		if ranks != nil {
			ranks.Forget(in.File)
		}
		_ = in.Close() // it was only read
	}
}

// openAll also checks the flags that stood before all the files.
func openAll(sources []*source, before placedFlags) error {
	for i, s := range sources {
		if err := s.open(sources[:i]); err != nil {
			return err
		}
	}
	noticeNumbered(sources)
	shared, first := before.parse(), slices.IndexFunc(sources, func(s *source) bool { return s.mesh == nil })
	switch {
	case first < 0 && (before.forVolumes() != "" || slices.ContainsFunc(sources, func(s *source) bool { return len(s.slices) > 0 })):
		return usagef("--%s is for a volume, and no file is one", cmp.Or(before.forVolumes(), "slice"))
	case first < 0:
		return nil
	case shared.file.frame != nil && !slices.ContainsFunc(sources, func(s *source) bool { return s.frames() > 1 }):
		if err := sources[first].channels[0].choose(shared.file.frame); err != nil {
			return err
		}
	}
	return shared.checkPositions(sources[first].channels[0].lattice())
}

var digitRuns = regexp.MustCompile(`\d+`)

// noticeNumbered is for a series' pattern that the shell has expanded.
func noticeNumbered(sources []*source) {
	const fewest = 4
	pattern := func(s *source) string { return digitRuns.ReplaceAllString(s.path, "*") }
	for i, s := range sources {
		if s.mesh != nil || pattern(s) != pattern(sources[0]) || i > 0 && s.path == sources[0].path || i < len(sources)-1 && len(s.own) > 0 {
			return
		}
	}
	if len(sources) >= fewest {
		noticef(sources[0].path, "these %d files are shown together; to open them as a series, put their pattern in quotes", len(sources))
	}
}
