// Package compile turns CUDA source into code for either device, and reads
// kernel signatures from source, PTX and cubins.
package compile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
)

// The failures that callers tell apart.
var (
	ErrCompile    = errors.New("compilation failed")
	ErrNoCompiler = errors.New("no compiler")
	ErrNoSource   = errors.New("the CPU device needs source")
	ErrStale      = errors.New("stale PTX")
	ErrFormat     = errors.New("unreadable kernel file")
)

// Source is a .cu file and the files that it includes or links, by
// slash-separated path relative to its folder, with how to compile them.
type Source struct {
	Name      string
	Files     map[string]string
	Options   Options
	Instances []string // of its kernel templates, by their C++ names
}

var includeLine = regexp.MustCompile(`(?m)^[ \t]*#[ \t]*include[ \t]*(["<])([^">\n]+)[">]`)

// Text undoes what an editor or a checkout may have done to a text file.
func Text(data []byte) string {
	return strings.ReplaceAll(string(bytes.TrimPrefix(data, []byte("\ufeff"))), "\r\n", "\n")
}

// Reader reads files by their paths relative to a source's folder.
type Reader func(name string) ([]byte, error)

// Beside reads from the folder of a file on disk.
func Beside(file string) Reader {
	return func(name string) ([]byte, error) { return os.ReadFile(filepath.Join(filepath.Dir(file), name)) }
}

// ReadSource reads a file and its includes.
func ReadSource(read Reader, name string) (Source, error) { return Options{}.Read(read, name) }

// Read reads a file, those linked to it and their includes. Any but the first
// may be absent: a header may be the system's or inactive, and an artefact holds them all.
func (o Options) Read(read Reader, name string) (Source, error) {
	s := Source{Name: name, Files: map[string]string{}, Options: o}
	var add func(file string) error
	addFirst := func(files ...string) error {
		for _, file := range files {
			err := add(file)
			if _, found := s.Files[file]; found || !isAbsence(err) {
				return err
			}
		}
		return nil
	}
	add = func(file string) error {
		if _, seen := s.Files[file]; seen {
			return nil
		}
		data, err := read(file)
		if err != nil {
			return err
		}
		s.Files[file] = Text(data)
		for _, m := range includeLine.FindAllStringSubmatch(blankComments(s.Files[file]), -1) {
			err = cmp.Or(err, addFirst(o.places(file, m)...))
		}
		return err
	}
	err := add(name)
	for _, file := range o.Link {
		err = cmp.Or(err, addFirst(file))
	}
	return s, err
}

func isAbsence(err error) bool {
	return slices.ContainsFunc([]error{fs.ErrNotExist, fs.ErrInvalid, syscall.EISDIR, syscall.ENOTDIR}, func(e error) bool { return errors.Is(err, e) })
}

// places lists where a match of includeLine in a file is looked for, in order.
func (o Options) places(file string, include []string) (paths []string) {
	if include[1] == `"` {
		paths = append(paths, path.Join(path.Dir(file), include[2]))
	}
	for _, folder := range o.Include {
		paths = append(paths, path.Join(folder, include[2]))
	}
	return paths
}

// included is the source's own file that a match of includeLine names, if any.
func (s Source) included(file string, include []string) (string, bool) {
	for _, place := range s.Options.places(file, include) {
		if _, known := s.Files[place]; known {
			return place, true
		}
	}
	return "", false
}

var commentOrLiteral = regexp.MustCompile(`//[^\n]*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'`)

// blankComments keeps every other byte in its place.
func blankComments(text string) string {
	return commentOrLiteral.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] != '/' {
			return match
		}
		return blank(match)
	})
}

// blank turns all but the line ends into spaces.
func blank(text string) string {
	spaces := bytes.Repeat([]byte(" "), len(text))
	for i := range spaces {
		if text[i] == '\n' {
			spaces[i] = '\n'
		}
	}
	return string(spaces)
}

var nvrtcPosition = regexp.MustCompile(`(?m)^(\S[^(\n]*)\((\d+)\):`)

// compileError writes positions as file:line for both compilers.
func compileError(log string) error {
	return fmt.Errorf("%w:\n%s", ErrCompile, nvrtcPosition.ReplaceAllString(strings.TrimSpace(log), "$1:$2:"))
}
