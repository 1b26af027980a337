package kernels

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/compile"
	"github.com/go-cugl/cugl/internal/core"
)

// Load loads CUDA source, PTX, a cubin, or the output of cuglgen. Messages
// call it by name. Source is compiled once and then cached on disk.
// It reads files only if [Include] or [Link] is given.
func Load[Data string | []byte](d *cudamem.Device, name string, data Data, options ...Option) (*Module, error) {
	name = cmp.Or(name, "kernel.cu")
	r, err := settle(options, compile.RelativeTo(name))
	if err != nil {
		return nil, failed("load", name, err)
	}
	if r.Include == nil && r.Link == nil {
		return newModule(d, name, r, withText(name, []byte(data), func(string) ([]byte, error) { return nil, fs.ErrNotExist }))
	}
	return newModule(d, filepath.Base(name), r, withText(filepath.Base(name), []byte(data), compile.Beside(name)))
}

// withText reads data as the file of that name, with no artefact beside it.
func withText(name string, data []byte, others compile.Reader) compile.Reader {
	return func(file string) ([]byte, error) {
		switch file {
		case name:
			return data, nil
		case name + compile.Suffix:
			return nil, fs.ErrNotExist
		}
		return others(file)
	}
}

// LoadFS is [Load] for a file and the files that it includes. If cuglgen's
// NAME.ptx lies beside it, a card runs that and needs no compiler; it is an
// error on any device if the source has changed since, or if options are given
// that are not those it was built with.
func LoadFS(d *cudamem.Device, files fs.FS, name string, options ...Option) (*Module, error) {
	if files == nil {
		return nil, failed("load", name, fmt.Errorf("%w: a nil file system", cudamem.ErrInvalid))
	}
	r, err := settle(options, func(p string) (string, error) {
		if !fs.ValidPath(path.Clean(p)) {
			return "", fmt.Errorf("%w: %s is outside the file system", cudamem.ErrInvalid, p)
		}
		return filepath.Rel(path.Dir(name), p)
	})
	if err != nil {
		return nil, failed("load", name, err)
	}
	return newModule(d, path.Base(name), r, func(file string) ([]byte, error) {
		return fs.ReadFile(files, path.Join(path.Dir(name), file))
	})
}

// LoadFile is [LoadFS] for a file on disk.
func LoadFile(d *cudamem.Device, name string, options ...Option) (*Module, error) {
	r, err := settle(options, compile.RelativeTo(name))
	if err != nil {
		return nil, failed("load", name, err)
	}
	return newModule(d, filepath.Base(name), r, compile.Beside(name))
}

func (r request) readCode(name string, read compile.Reader) (c core.Code, err error) {
	data, err := read(name)
	if err != nil {
		return core.Code{}, err
	}
	switch text := compile.Text(data); {
	case compile.IsCubin(data):
		c.Compiled.Code = data
		c.Compiled.Kernels, err = compile.CubinSignatures(data)
	case compile.IsArtefact(text):
		return r.readArtefact(text, func(compile.Options) (compile.Source, error) { return compile.Source{}, nil })
	case compile.IsPTX(text):
		c.Compiled = compile.Compiled{Code: []byte(text), Kernels: compile.PTXSignatures(text)}
	default:
		return r.readSource(name, read)
	}
	if err == nil && r.String() != "" {
		err = fmt.Errorf("%w: it is compiled already, and cannot take the options [%s]", cudamem.ErrInvalid, r.Options)
	}
	return c, err
}

func (r request) readSource(name string, read compile.Reader) (c core.Code, err error) {
	built, err := read(name + compile.Suffix)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return core.Code{}, err
	}
	if text := compile.Text(built); compile.IsArtefact(text) {
		if c, err = r.readArtefact(text, func(o compile.Options) (compile.Source, error) { return o.Read(read, name) }); err != nil {
			err = fmt.Errorf("%s%s: %w", name, compile.Suffix, err)
		}
		return c, err
	}
	if c.Source, err = r.Read(read, name); err == nil {
		c.Source, err = c.Source.WithInstances(r.instances...)
	}
	return c, err
}

// readArtefact holds an artefact to the options, if there are any, and to what there is of its source.
func (r request) readArtefact(text string, readSource func(compile.Options) (compile.Source, error)) (core.Code, error) {
	a, err := compile.ParseArtefact(text)
	if err != nil {
		return core.Code{}, err
	}
	source, err := readSource(a.Source.Options)
	if source.Options = a.Source.Options; r.String() != "" {
		source.Options = r.Options
	}
	for _, name := range r.instances {
		if compile.Find(a.Kernels, name) == nil {
			err = cmp.Or(err, fmt.Errorf("%w: it lacks %s; %s", ErrStale, name, bakingAdvice))
		}
	}
	return core.ArtefactCode(a), cmp.Or(err, a.CheckFresh(source))
}
