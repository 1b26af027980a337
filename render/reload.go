package render

import (
	"errors"

	"github.com/go-cugl/cugl/internal/filewatch"
)

// Watch starts following the files of a program from OpenProgram, for Reload.
func (p *Program) Watch() error {
	if err := p.check(); err != nil || p.watcher != nil {
		return failed("watch program", err)
	}
	if !p.onDisk {
		return failed("watch program", errors.New("it has no files on disk: create it with OpenProgram"))
	}
	var err error
	p.watcher, err = filewatch.New(p.shaders.Vertex, p.shaders.Geometry, p.shaders.Fragment, p.shaders.Compute)
	return failed("watch program", err)
}

// Reload compiles the program again if a watched file has changed, and reports
// whether that replaced it. Call it every frame. If the new source is wrong,
// the last good program stays and the error is returned once.
func (p *Program) Reload() (bool, error) {
	if err := p.check(); err != nil || p.watcher == nil || !p.watcher.Saved() {
		return false, failed("reload program", err)
	}
	err := p.build()
	return err == nil, failed("reload program", err)
}
