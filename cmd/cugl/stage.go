package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

// stage is what a viewer shows: files or the simulation, and the files that are dropped on it.
type stage struct {
	viewer     *viewer.Viewer
	rate       float64                     // at which a time series plays
	spare      func(inputs []string) error // refuses files that an output would replace
	saving     bool                        // nobody is waiting to see a first picture
	cancel     func() error                // gives up a saved picture that waits for a paged file
	simulation func() error                // closes it; nil if there is none

	memory, spent int     // the most for voxels, or 0 for what is free; what the actors have of it
	waiting       []input // the volumes that are about to be loaded

	sources []*source
	actors  []*actor
	frame   int // of the timeline
	stuck   bool
}

// actor is a layer that came from a file.
type actor struct {
	scene.Layer
	source *source
	volume *scene.Volume // nil for geometry
	in     input         // of a volume
	plays  bool          // it follows the timeline
	frame  int           // that it shows
}

// load adds a file's layers, unless it cannot be read. The source must stay open.
func (s *stage) load(from *source) (added []*actor, err error) {
	if from.mesh != nil {
		var layers []scene.Layer
		layers, err = from.addGeometry(s.viewer)
		for _, layer := range layers {
			added = append(added, &actor{Layer: layer, source: from})
		}
	}
	load := s.loadVolume
	if ranks != nil {
		load = s.loadSplit
	}
	for i := 0; i < len(from.channels) && err == nil; i++ {
		var a *actor
		if a, err = load(from, from.channels[i]); err == nil {
			added = append(added, a)
		}
	}
	if err != nil {
		return nil, cmp.Or(err, closeActors(added))
	}
	s.sources, s.actors = append(s.sources, from), append(s.actors, added...)
	return added, nil
}

func (s *stage) loadVolume(from *source, in input) (*actor, error) {
	v, a := s.viewer, &actor{source: from, in: in}
	labels := from.isLabelMap(in)
	err := in.read(func() error {
		memory, err := s.roomFor(in)
		if err == nil {
			a.volume, err = v.Scene().PageVolume(v.Stream(), in.File, scene.PageOptions{Memory: memory, Labels: labels, Values: !labels, Thorough: s.saving, Cancel: s.cancel})
		}
		return err
	})
	if err != nil {
		return nil, a.explain(err)
	}
	if k, size := a.volume.Reductions(), a.volume.Size(); a.volume.Reduction() > 1 {
		fmt.Fprintf(os.Stderr, "cugl: %s is too large for the device, and cannot be paged until cugl convert has rewritten it: reduced by factors of %d, %d and %d, to %dx%dx%d\n", in.path, k[0], k[1], k[2], size.W, size.H, size.D)
	}
	a.Layer = a.volume
	return a, nil
}

// explain names the file, unless a reader has.
func (a *actor) explain(err error) error {
	if err == nil || strings.Contains(err.Error(), a.source.path) {
		return err
	}
	return fmt.Errorf("%s: %w", a.source.path, err)
}

func closeActors(actors []*actor) (err error) {
	for _, a := range actors {
		err = cmp.Or(err, a.Close())
	}
	return err
}

// names are what the layer could be called, with the best first.
func (a *actor) names() []string {
	base, part := cmp.Or(a.source.name, filepath.Base(a.source.path)), a.source.file.options.Select
	if len(a.source.channels) > 1 {
		h := a.in.Header()
		part = cmp.Or(strings.TrimSpace(h.Channels()[h.Channel].Name), fmt.Sprint("channel ", h.Channel))
		return []string{part, base + " " + part, a.source.path + " " + part}
	} else if _, is := a.Layer.(*scene.Lines); is && len(a.source.mesh.Triangles) > 0 {
		return []string{"lines of " + base}
	} else if strings.Trim(part, "0123456789") == "" { // --set would take it for a layer's number
		return []string{base, a.source.path, strings.TrimSpace(base + " " + part)}
	}
	return []string{base, part, a.source.path, base + " " + part}
}

// name gives each new layer the first of its names that no other could have.
func (s *stage) name(added []*actor) error {
	for _, a := range added {
		names := a.names()
		i := slices.IndexFunc(names, func(name string) bool {
			return !slices.ContainsFunc(s.actors, func(other *actor) bool { return other != a && slices.Contains(other.names(), name) })
		})
		if i < 0 {
			a.SetName(fmt.Sprintf("%s (%d)", names[0], slices.Index(s.actors, a)))
		} else {
			a.SetName(names[i])
		}
	}
	var files []string
	for _, from := range s.sources {
		files = append(files, filepath.Base(from.path))
	}
	return s.viewer.SetTitle(strings.Join(slices.Compact(files), ", ") + " - cugl")
}

// replace shows a dropped file alone, with no flags, since those were for others.
func (s *stage) replace(path string) error {
	sources, actors := s.sources, s.actors
	s.spent = 0
	added, err := s.openDropped(path, nil)
	if err != nil {
		return err
	}
	err = closeActors(actors)
	for _, from := range sources {
		from.close()
	}
	if s.simulation != nil {
		err, s.simulation = cmp.Or(err, s.simulation()), nil
	}
	s.sources, s.actors, s.viewer.Camera().Distance = s.sources[len(sources):], added, 0
	return cmp.Or(err, centrePanes(s.viewer), s.welcome(added))
}

// add shows a dropped file with the others, and on their slices.
func (s *stage) add(path string) error {
	if s.simulation != nil {
		return s.replace(path)
	}
	planes := s.slicePlanes()
	added, err := s.openDropped(path, s.sources)
	if err != nil {
		return err
	}
	for _, a := range added {
		if a.volume != nil && len(planes) > 0 {
			err = cmp.Or(err, s.viewer.Set(a.Layer, map[string]any{"slices": planes}))
		}
	}
	s.viewer.KeepInView()
	return cmp.Or(err, s.welcome(added))
}

func (s *stage) openDropped(path string, others []*source) (added []*actor, err error) {
	from := &source{path: path}
	if err = from.open(others); err == nil {
		err = s.spare(from.paths())
	}
	if err == nil {
		s.await(from)
		added, err = s.load(from)
	}
	if err != nil {
		from.close()
	}
	return added, err
}

func (s *stage) welcome(added []*actor) error {
	err := s.name(added)
	if slices.ContainsFunc(added, func(a *actor) bool { return a.source.frames() > 1 }) || len(added) == len(s.actors) {
		for _, a := range s.actors {
			if a.plays { // its --frame was only where it started
				a.source.file.frame = nil
			}
		}
		s.rate = seriesRate
		err = cmp.Or(err, s.startTimeline(added))
		fitPlaying(s.viewer, added)
	}
	s.noticeStrays(added)
	return cmp.Or(err, s.suggestLooks(added, nil))
}

var errReplaced = errors.New("a file has replaced the simulation")

// watch calls update in each frame for as long as the simulation stays.
func (s *stage) watch(update func(*viewer.Frame) error) error {
	s.viewer.OnDrop(s.replace)
	s.viewer.OnAdd(s.add)
	if update != nil {
		err := watch(s.viewer, func(f *viewer.Frame) error {
			if s.simulation == nil {
				return errReplaced
			}
			return update(f)
		})
		if !errors.Is(err, errReplaced) {
			return err
		}
	}
	return watch(s.viewer, nil)
}
