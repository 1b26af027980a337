package live_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/live"
)

// firstRelease is the commit whose publishers programs have copied.
const firstRelease = "7d6ea89"

func TestReleasedPublishersStillAttach(t *testing.T) {
	old := t.TempDir()
	archive := filepath.Join(old, "live.tar")
	if exec.Command("git", "-C", "..", "archive", "-o", archive, firstRelease, "live/include", "live/python").Run() != nil {
		t.Skip("this checkout lacks the first release")
	}
	run(t, "tar", "-C", old, "-xf", archive)
	python := livetest.Python(t, "numpy")
	python = slices.Insert(python, len(python)-1, "PYTHONPATH="+filepath.Join(old, "live/python"))
	for name, command := range map[string][]string{
		"numpy": append(python, livetest.Source("live/testdata/producer.py"), "numpy"),
		"c":     {livetest.Build(t, "cc", "-DCUGL_TEST_RELEASED", "-I", filepath.Join(old, "live/include"), livetest.Source("live/testdata/producer.c"), "-pthread", "-ldl")},
	} {
		t.Run(name, func(t *testing.T) {
			s := subject{kind{name: name, device: "cpu"}, command}
			s.layouts(t)
			s.everyFrame(t)
			p, _, name := s.pair(t)
			if p.tell("steer", 1); p.reply() == "ok" {
				t.Fatal("it is not the released publisher")
			}
			piece := must(live.New(name, live.Options{Pieces: 1}))
			p.refuses("not a socket", "count", 1, 1, 4, 0)
			devicetest.Check(t, piece.Close())
		})
	}
}
