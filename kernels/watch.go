package kernels

import (
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/compile"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/filewatch"
)

// watcher rebuilds a module in the background, so that frames go on meanwhile.
type watcher struct {
	files    *filewatch.Watcher
	path     string
	options  compile.Options
	building chan build // nil while idle
}

type build struct {
	module *core.Module
	code   core.Code
	asked  int // how many instances the module had when the build began
	err    error
}

// Watch is [LoadFile] for a source that is being edited; see [Module.Reload].
// It always compiles, and ignores PTX that lies beside the file.
func Watch(d *cudamem.Device, path string, options ...Option) (*Module, error) {
	name := filepath.Base(path)
	r, err := settle(options, compile.RelativeTo(path))
	if err == nil {
		path, err = filepath.Abs(path) // the working directory may change before a reload
	}
	if err != nil {
		return nil, failed("watch", name, err)
	}
	files, err := filewatch.New(path)
	if err != nil {
		return nil, failed("watch", name, err)
	}
	w := &watcher{files: files, path: path, options: r.Options}
	m, err := newModule(d, name, r, w.read)
	if err != nil {
		return nil, errors.Join(err, files.Close())
	}
	m.watcher = w
	return m, nil
}

func (w *watcher) read(file string) ([]byte, error) {
	if file == filepath.Base(w.path)+compile.Suffix {
		return nil, fs.ErrNotExist
	}
	// Following a file before reading it loses no save in between.
	if err := w.files.Add(filepath.Join(filepath.Dir(w.path), file)); err != nil {
		return nil, err
	}
	return compile.Beside(w.path)(file)
}

// rebuild compiles the files as they are now, with the instances that the module has.
func (m *Module) rebuild() {
	w, done := m.watcher, make(chan build, 1)
	r := request{w.options, m.code.Source.Instances}
	w.building = done
	go func() {
		b := build{asked: len(r.instances)}
		if b.code, b.err = r.readCode(m.name, w.read); b.err == nil {
			b.module, b.err = m.device.LoadCode(b.code)
		}
		done <- b
	}()
}

// Reload swaps in a watched file's new version once it has been saved and has
// compiled, and reports whether it did. Call it every frame.
//
// The module's kernels then run the new code. Its variables start afresh, and
// need [Symbol] again. If the new version fails, or lacks a kernel that is in
// use, the last good one stays and the error is returned once.
func (m *Module) Reload() (bool, error) {
	if m == nil {
		return false, errNilModule
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	w := m.watcher
	if w == nil {
		return false, nil
	}
	if w.building == nil && w.files.Saved() {
		m.rebuild()
	}
	select {
	case b := <-w.building:
		w.building = nil
		if b.err == nil && b.asked != len(m.code.Source.Instances) {
			m.rebuild()
			return false, m.failed("reload", b.module.Close())
		}
		if b.err == nil {
			b.err = m.swap(b.module, b.code)
		}
		return m.loaded == b.module, m.failed("reload", b.err)
	default:
		return false, nil
	}
}

func (w *watcher) close() (err error) {
	if w == nil {
		return nil
	}
	if w.building != nil {
		if b := <-w.building; b.module != nil {
			err = b.module.Close()
		}
	}
	return errors.Join(err, w.files.Close())
}
