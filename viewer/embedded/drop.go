package embedded

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/go-cugl/cugl/internal/zero"
	"github.com/go-cugl/cugl/scene"
)

// OnAdd is [Viewer.OnDrop] for a file that should join what is shown: one that is
// dropped with Ctrl or Shift held, and all but the first of several.
func (v *Viewer) OnAdd(add func(path string) error) { zero.IfNil(v).onAdd = add }

// drop takes view states last, since they refer to the layers that a file brings.
func (v *Viewer) drop(paths []string, adding bool) error {
	var files, states []string
	for _, path := range paths {
		if strings.EqualFold(filepath.Ext(path), ".json") {
			states = append(states, path)
		} else {
			files = append(files, path)
		}
	}
	switch {
	case len(files) > 0 && v.onDrop == nil && v.onAdd == nil:
		return errors.New("this program opens no files, only view states")
	case len(files) > 1 && v.onAdd == nil || len(states) > 1:
		return errors.New("drop one file at a time; for a DICOM series, drop its folder")
	case len(files) > scene.MaxMixed:
		return fmt.Errorf("drop at most %d files at a time; for a series, drop its folder", scene.MaxMixed)
	}
	for i, path := range files {
		open := v.onDrop
		if v.onAdd != nil && (adding || i > 0 || open == nil) {
			open = v.onAdd
		}
		v.hud.notice = ""
		v.control.DataChanged()
		if err := open(path); err != nil {
			return err
		}
	}
	if len(states) == 1 {
		return v.openState(states[0])
	}
	return nil
}
