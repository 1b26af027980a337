package embedded

import (
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/render/window"
)

func TestDropsReplaceOrAdd(t *testing.T) {
	v := open(t, Options{})
	var calls []string
	drop := func(mods window.Modifier, paths ...string) {
		v.handle(&window.Event{Kind: window.Drop, Paths: paths, Mods: mods})
	}
	v.OnDrop(func(path string) error { calls = append(calls, "open "+path); return nil })
	drop(window.Control, "a")
	drop(0, "refused", "too")
	v.OnAdd(func(path string) error { calls = append(calls, "add "+path); return nil })
	drop(0, "b", "c")
	drop(window.Control, "d")
	drop(0, make([]string, 17)...)
	devicetest.Equal(t, calls, []string{"open a", "open b", "add c", "add d"})
}
