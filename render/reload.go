package render

import (
	"errors"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settleTime lets an editor finish saving, which takes it several steps.
const settleTime = 50 * time.Millisecond

type watcher struct {
	events  *fsnotify.Watcher
	changed atomic.Pointer[time.Time] // nil when there is nothing to reload
}

// Watch starts following the files of a program from OpenProgram, for Reload.
func (p *Program) Watch() error {
	if err := p.check(); err != nil || p.watcher != nil {
		return failed("watch program", err)
	}
	if !p.onDisk {
		return failed("watch program", errors.New("it has no files on disk: create it with OpenProgram"))
	}
	var err error
	p.watcher, err = watch(p.shaders.Vertex, p.shaders.Geometry, p.shaders.Fragment, p.shaders.Compute)
	return failed("watch program", err)
}

// Reload compiles the program again if a watched file has changed, and reports
// whether that replaced it. Call it every frame. If the new source is wrong,
// the last good program stays and the error is returned once.
func (p *Program) Reload() (bool, error) {
	if err := p.check(); err != nil || p.watcher == nil || !p.watcher.settled() {
		return false, failed("reload program", err)
	}
	err := p.build()
	return err == nil, failed("reload program", err)
}

// watch follows folders, since many editors save by replacing the file.
func watch(paths ...string) (*watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == "" })
	for i := range paths {
		if paths[i], err = realPath(paths[i]); err == nil {
			err = events.Add(filepath.Dir(paths[i]))
		}
		if err != nil {
			_ = events.Close() // the first failure is the one to report
			return nil, err
		}
	}
	w := &watcher{events: events}
	go w.follow(paths)
	return w, nil
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}

func (w *watcher) follow(paths []string) {
	for {
		select {
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			if event.Op == fsnotify.Chmod || !slices.Contains(paths, event.Name) {
				continue
			}
		case _, open := <-w.events.Errors: // events were lost, so assume a change
			if !open {
				return
			}
		}
		w.changed.Store(new(time.Now()))
	}
}

// settled reports each burst of changes once, when it has ended.
func (w *watcher) settled() bool {
	last := w.changed.Load()
	return last != nil && time.Since(*last) >= settleTime && w.changed.CompareAndSwap(last, nil)
}
