package filewatch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestEveryWayOfSavingIsSeen(t *testing.T) {
	for name, save := range map[string]func(target, late string) error{
		"in place": func(target, _ string) error { return os.WriteFile(target, []byte("new"), 0o600) },
		"renamed over": func(target, _ string) error {
			return errors.Join(os.WriteFile(target+"~", nil, 0o600), os.Rename(target+"~", target))
		},
		"created late": func(_, late string) error { return os.WriteFile(late, nil, 0o600) },
	} {
		t.Run(name, func(t *testing.T) {
			target, link, late := filepath.Join(t.TempDir(), "a"), filepath.Join(t.TempDir(), "link"), filepath.Join(t.TempDir(), "b")
			if err := errors.Join(os.WriteFile(target, nil, 0o600), os.Symlink(target, link)); err != nil {
				t.Fatal(err)
			}
			w, err := New(link, "")
			if err != nil {
				t.Fatal(err)
			}
			defer w.Close()
			if err := w.Add(late); !errors.Is(err, fs.ErrNotExist) {
				t.Errorf("adding a missing file gave %v", err)
			}

			if err := os.WriteFile(target+".other", nil, 0o600); err != nil {
				t.Fatal(err)
			}
			if time.Sleep(2 * settleTime); w.Saved() {
				t.Error("a neighbour's save was reported")
			}
			if err := save(target, late); err != nil {
				t.Fatal(err)
			}
			for deadline := time.Now().Add(time.Minute); !w.Saved(); time.Sleep(time.Millisecond) {
				if time.Now().After(deadline) {
					t.Fatal("the save was never reported")
				}
			}
			if w.Saved() {
				t.Error("one save was reported twice")
			}
		})
	}
}
