package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-cugl/cugl/internal/atomicfile"
	"github.com/go-cugl/cugl/internal/film"
	"github.com/go-cugl/cugl/viewer"
)

// sequence is the video or the numbered pictures of -o or --record, or nil.
func (s *show) sequence() *film.Film {
	if s.film != nil {
		return s.film.sequence
	}
	return s.recording
}

// pictures names the output of -o or --record. Of a sequence it names what is there already.
func (s *show) pictures() []string {
	switch {
	case s.sequence() != nil:
		return s.sequence().Replaces()
	case s.film != nil && s.film.output != "":
		return []string{s.film.output}
	case s.viewer.Output != "":
		return []string{s.viewer.Output}
	}
	return nil
}

func (s *show) outputs() []string {
	if s.saveState == "" {
		return s.pictures()
	}
	return append(s.pictures(), s.saveState)
}

// checkOutputs refuses outputs that would replace each other or a file on the
// command line. Only --save-state may replace the file of --state.
func (s *show) checkOutputs(files []string) error {
	if err := s.spare(files); err != nil {
		return err
	}
	for _, name := range s.pictures() {
		if s.saveState != "" && atomicfile.Same(name, s.saveState) {
			return collision(name, s.saveState)
		} else if s.picture.statePath != "" && atomicfile.Same(name, s.picture.statePath) {
			return replacesInput(name, s.picture.statePath)
		}
	}
	if s.sequence() != nil {
		if err := checkLinks(s.sequence(), s.outputs()); err != nil {
			return err
		}
	}
	return s.checkState()
}

func collision(a, b string) error {
	if a == b {
		return usagef("two outputs would be written to %s", a)
	}
	return usagef("two outputs would be written to one file: %s and %s", a, b)
}

func replacesInput(output, input string) error {
	return usagef("the output %s would replace the input %s", output, input)
}

// checkLinks refuses outputs that lead to one name, or to another picture's that is not there yet.
func checkLinks(sequence *film.Film, outputs []string) error {
	taken := map[string]string{}
	for _, name := range outputs {
		folder, base := filepath.Split(atomicfile.Target(name))
		if other := sequence.NewPicture(base); other != "" && atomicfile.Same(name, other) {
			return collision(name, other)
		}
		folder, _ = filepath.EvalSymlinks(folder + ".") // what is not there fails when it is written
		target, _ := filepath.Abs(filepath.Join(folder, base))
		if other, is := taken[target]; is {
			return collision(other, name)
		}
		taken[target] = name
	}
	return nil
}

// spare refuses outputs that are any of the inputs, under whatever name. A
// folder stands for its files, but for those of the output's own kind, which
// earlier runs may have put there.
func (s *show) spare(inputs []string) error {
	there := filesThere(s.outputs())
	if len(there) == 0 {
		return nil
	}
	for _, input := range inputs {
		if output := there.find(input); output != "" {
			return replacesInput(output, input)
		}
		if info, err := os.Stat(input); err != nil || !info.IsDir() || !slices.ContainsFunc(s.outputs(), atomicfile.IsLinked) {
			continue
		}
		err := filepath.WalkDir(input+string(filepath.Separator), func(path string, _ fs.DirEntry, _ error) error {
			if output := there.find(path); output != "" && !strings.EqualFold(filepath.Ext(output), filepath.Ext(path)) {
				return replacesInput(output, path)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// fileSet finds files by identity. Their sizes and times keep the search short.
type fileSet map[[2]int64][]namedFile

type namedFile struct {
	path string
	info fs.FileInfo
}

func fileKey(info fs.FileInfo) [2]int64 { return [2]int64{info.Size(), info.ModTime().UnixNano()} }

func filesThere(paths []string) fileSet {
	set := fileSet{}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			set[fileKey(info)] = append(set[fileKey(info)], namedFile{path, info})
		}
	}
	return set
}

// find gives the name that the file at path has in the set, if it is there.
func (set fileSet) find(path string) string {
	if info, err := os.Stat(path); err == nil {
		for _, member := range set[fileKey(info)] {
			if os.SameFile(member.info, info) {
				return member.path
			}
		}
	}
	return ""
}

// checkState lets --save-state replace only a view state, or an empty file such as mktemp makes.
func (s *show) checkState() error {
	if s.saveState == "" {
		return nil
	}
	if err := atomicfile.Check(s.saveState); err != nil || !holdsData(s.saveState) {
		return err
	}
	if _, err := viewer.ReadState(s.saveState); err != nil {
		return usagef("--save-state would replace a file that is not a view state: %w", err)
	}
	return nil
}

func holdsData(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() > 0
}

// writeState checks again, since the file may have come while the viewer ran.
func (s *show) writeState(v *viewer.Viewer) error {
	if err := s.checkState(); err != nil || s.saveState == "" {
		return err
	}
	if len(slices.Collect(v.Scene().Layers())) == 0 && holdsData(s.saveState) {
		fmt.Fprintf(os.Stderr, "cugl: nothing was shown, so %s stays as it is\n", s.saveState)
		return nil
	}
	state, err := v.State()
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(s.saveState, state)
}
