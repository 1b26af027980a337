// Package filewatch tells when source files have been saved.
package filewatch

import (
	"errors"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fsnotify/fsnotify"
)

// settleTime lets an editor finish saving, which takes it several steps.
const settleTime = 50 * time.Millisecond

// Watcher follows a set of files.
type Watcher struct {
	events  *fsnotify.Watcher
	paths   sync.Map
	changed atomic.Pointer[time.Time] // nil when there is nothing to report
}

// New follows the given files. Empty paths are ignored.
func New(paths ...string) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, err
	}
	w := &Watcher{events: events}
	for _, path := range paths {
		if path == "" {
			continue
		}
		if err := w.Add(path); err != nil {
			return nil, errors.Join(err, events.Close())
		}
	}
	go w.follow()
	return w, nil
}

// Add follows one more file, through its folder, since many editors save by
// replacing the file. A missing file is an error, but if its folder exists its
// creation counts as a save.
func (w *Watcher) Add(path string) error {
	path, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	target, missing := filepath.EvalSymlinks(path)
	if missing != nil {
		dir, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			return missing
		}
		target = filepath.Join(dir, filepath.Base(path))
	}
	w.paths.Store(target, true)
	return errors.Join(missing, w.events.Add(filepath.Dir(target)))
}

func (w *Watcher) follow() {
	for {
		select {
		case event, open := <-w.events.Events:
			if !open {
				return
			}
			if _, wanted := w.paths.Load(event.Name); !wanted || event.Op == fsnotify.Chmod {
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

// Saved reports each burst of changes once, when it has ended.
func (w *Watcher) Saved() bool {
	last := w.changed.Load()
	return last != nil && time.Since(*last) >= settleTime && w.changed.CompareAndSwap(last, nil)
}

// Close stops following. A nil Watcher may be closed.
func (w *Watcher) Close() error {
	if w == nil {
		return nil
	}
	return w.events.Close()
}
