package zarr

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"unicode/utf16"
	"unicode/utf8"
)

// Draft is a store that is being written beside its place, and takes that place
// only when it is whole. Its methods that write are safe for concurrent use.
type Draft struct {
	name, target, folder string
	overwrite, replaces  bool
}

// NewDraft refuses a name that is taken, unless by a store and overwrite is set.
// It also refuses one that holds one of the inputs, or lies within one.
func NewDraft(name string, overwrite bool, inputs []string) (*Draft, error) {
	d := &Draft{name: name, overwrite: overwrite}
	var err error
	if d.target, err = resolve(name); err != nil {
		return nil, d.failure(err)
	}
	if err := d.spare(inputs); err != nil {
		return nil, d.failure(err)
	}
	older, err := d.older()
	if err != nil {
		return nil, d.failure(err)
	}
	mode := fs.FileMode(0o777)
	if d.replaces = older != nil; d.replaces {
		mode = older.Mode().Perm() | 0o700 // what is private stays so
	}
	d.folder = d.beside("partial")
	return d, d.failure(os.Mkdir(d.folder, mode))
}

// resolve follows links. Only the last part of a name may be missing.
func resolve(name string) (string, error) {
	path, err := filepath.EvalSymlinks(name)
	if errors.Is(err, fs.ErrNotExist) {
		for len(name) > 1 && os.IsPathSeparator(name[len(name)-1]) {
			name = name[:len(name)-1]
		}
		folder, base := filepath.Split(name)
		path, err = filepath.EvalSymlinks(folder + ".")
		path = filepath.Join(path, base)
	}
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, path), err
}

func (d *Draft) spare(inputs []string) error {
	within := func(path, folder string) bool {
		below, err := filepath.Rel(folder, path)
		return err == nil && filepath.IsLocal(below)
	}
	for _, input := range inputs {
		switch path, err := resolve(input); {
		case err != nil: // a pattern, whose files are listed too
		case within(path, d.target):
			return fmt.Errorf("it would replace the input %s", input)
		case within(d.target, path):
			return fmt.Errorf("it lies inside the input %s", input)
		}
	}
	return nil
}

// storeExists is an [fs.ErrExist] in other words.
type storeExists struct{}

func (storeExists) Error() string        { return "a Zarr store is there already" }
func (storeExists) Is(target error) bool { return target == fs.ErrExist }

// older returns the store that is to be replaced, or nil.
func (d *Draft) older() (fs.FileInfo, error) {
	switch info, err := os.Lstat(d.target); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !IsNode(d.target):
		return nil, errors.New("something is there already that is not a Zarr store")
	case !d.overwrite:
		return nil, storeExists{}
	default:
		return info, nil
	}
}

func (d *Draft) beside(word string) string {
	folder, base := filepath.Split(d.target)
	return fmt.Sprintf("%s%.50s.%s-%.8s", folder, base, word, rand.Text())
}

// failure keeps the temporary name out of the message.
func (d *Draft) failure(err error) error {
	if err == nil {
		return nil
	} else if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	} else if onLink, ok := errors.AsType[*os.LinkError](err); ok {
		err = onLink.Err
	}
	return fmt.Errorf("cannot write %s: %w", d.name, err)
}

// Put writes a file, whose key has slashes.
func (d *Draft) Put(key string, content []byte) error {
	path := filepath.Join(d.folder, key)
	file, err := os.Create(path)
	if errors.Is(err, fs.ErrNotExist) {
		// A draft that someone has removed is not begun again.
		if _, err = os.Stat(d.folder); err == nil {
			err = os.MkdirAll(filepath.Dir(path), 0o777)
		}
		if err == nil {
			file, err = os.Create(path)
		}
	}
	if err != nil {
		return d.failure(err)
	}
	if _, err = file.Write(content); err == nil && d.replaces { // the older store goes only once this one is on the disk
		if err = file.Sync(); errors.Is(err, errors.ErrUnsupported) {
			err = nil
		}
	}
	return d.failure(cmp.Or(err, file.Close()))
}

// PutJSON writes a metadata file.
func (d *Draft) PutJSON(key string, value any) error {
	text, err := json.MarshalIndent(value, "", " ")
	if err != nil {
		return d.failure(err)
	}
	return d.Put(key, append(asciiJSON(text), '\n'))
}

// asciiJSON escapes other characters, since zarr-python 2 reads only ASCII.
func asciiJSON(text []byte) (ascii []byte) {
	for _, unit := range utf16.Encode([]rune(string(text))) {
		if unit < utf8.RuneSelf {
			ascii = append(ascii, byte(unit))
		} else {
			ascii = fmt.Appendf(ascii, `\u%04x`, unit)
		}
	}
	return ascii
}

// Scratch is a file in the draft that is no part of the store.
type Scratch struct {
	Path  string
	file  *os.File
	draft *Draft
}

// NewScratch makes an empty one. There is one at a time.
func (d *Draft) NewScratch() (*Scratch, error) {
	s := &Scratch{Path: filepath.Join(d.folder, "scratch"), draft: d}
	var err error
	s.file, err = os.Create(s.Path)
	return s, d.failure(err)
}

// Put writes at an offset.
func (s *Scratch) Put(content []byte, offset int64) error {
	_, err := s.file.WriteAt(content, offset)
	return s.draft.failure(err)
}

// Remove deletes the file.
func (s *Scratch) Remove() error { return s.draft.failure(cmp.Or(s.file.Close(), os.Remove(s.Path))) }

// Commit puts the store in its place. After a failure an older one is there still.
func (d *Draft) Commit() error {
	older, err := d.older()
	if err != nil {
		return d.failure(err)
	} else if older == nil {
		return d.failure(os.Rename(d.folder, d.target))
	}
	aside := d.beside("older")
	if err := os.Rename(d.target, aside); err != nil {
		return d.failure(err)
	}
	if err := os.Rename(d.folder, d.target); err != nil {
		return errors.Join(d.failure(err), os.Rename(aside, d.target))
	}
	if err := os.RemoveAll(aside); err != nil {
		return fmt.Errorf("%s is written, but the older store is left as %s: %w", d.name, aside, err)
	}
	return nil
}

// Discard removes the draft, unless it has been committed.
func (d *Draft) Discard() error { return os.RemoveAll(d.folder) }
