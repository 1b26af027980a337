package render

import (
	"fmt"
	"io/fs"

	"github.com/go-cugl/cugl/internal/filewatch"
)

// Watch starts following the files of a program from OpenProgram, for Reload.
func (p *Program) Watch() error {
	if err := p.check(); err != nil || p.watcher != nil {
		return failed("watch program", err)
	}
	if p.dir == "" {
		return failed("watch program", fmt.Errorf("%w: it has no files on disk: create it with OpenProgram", fs.ErrInvalid))
	}
	var err error
	s := p.shaders
	p.watcher, err = filewatch.New(p.locate(s.Vertex), p.locate(s.Geometry), p.locate(s.Fragment), p.locate(s.Compute))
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
