package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/gltest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/remotetest"
	"github.com/go-cugl/cugl/internal/testkit/videotest"
	"github.com/go-cugl/cugl/live"
)

// servedProcess returns once the page has a picture.
func servedProcess(t *testing.T, args ...string) (*remotetest.Client, *os.Process, func() maintest.Result) {
	t.Helper()
	url, process, wait := noDisplay.ServeProcess(t, append(args, "--serve", ":0")...)
	page := devicetest.Must(remotetest.Dial(url))
	t.Cleanup(page.Close)
	devicetest.Must(page.Picture(func(remotetest.Picture) bool { return true }))
	return page, process, wait
}

// everything lists the names and the contents below the working folder.
func everything(t *testing.T) (all []string) {
	devicetest.Check(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		content, _ := os.ReadFile(path) // folders and some links have none
		all = append(all, fmt.Sprintf("%s %v %q", path, entry.Type(), content))
		return err
	}))
	return all
}

func TestNoOutputReplacesWhatItMustNot(t *testing.T) {
	gltest.NeedProgram(t, "ffmpeg")
	livetest.PrivateFolder(t)
	t.Chdir(t.TempDir())
	const header = "NRRD0004\ntype: uint8\nencoding: raw\ndimension: 3\nsizes: 2 2 2\n"
	devicetest.Check(t, os.Mkdir("folder", 0o777))
	for name, content := range map[string]string{
		"scan.nrrd": header + "\n12345678", "raw.png": "12345678", "raw3.png": "12345678", "data.mov": "12345678",
		"detached.nhdr": header + "data file: data.mov\n", "list.nhdr": header + "data file: plane%d.png 0 1 1\n",
		"plane0.png": "1234", "plane1.png": "5678", "folder/slice": "voxels",
		"state.json": `{"version": 1}`, "notes.json": `{"version": 1, "patient": 7}`, "held0.png": "picture",
	} {
		devicetest.Check(t, os.WriteFile(name, []byte(content), 0o666))
	}
	for link, target := range map[string]string{
		"soft.png": "scan.nrrd", "here": ".", "state.png": "state.json", "slice.png": "folder/slice",
		"ahead.json": "new.png", "held1.png": "held0.png", "next0.png": "next1.png",
	} {
		devicetest.Check(t, os.Symlink(target, link))
	}
	devicetest.Check(t, os.Link("scan.nrrd", "hard.png"), os.Link("folder/slice", "slice.webm"))
	before := everything(t)
	const input, twice, noState, raw = "would replace the input", "two outputs", "not a view state", " --dims 2x2x2 --type uint8"
	for args, reason := range map[string]string{
		"render scan.nrrd -o a.png --save-state scan.nrrd":           input,
		"render raw.png -o here/raw.png" + raw:                       input,
		"view raw.png --serve :0 -o raw.png" + raw:                   input,
		"render raw3.png -o raw%d.png --overwrite --turntable" + raw: input,
		"render scan.nrrd -o soft.png":                               input,
		"render soft.png -o hard.png":                                input,
		"render detached.nhdr -o data.mov --turntable":               input,
		"render list.nhdr -o plane1.png":                             input,
		"render list.nhdr -o plane%d.png --turntable":                input,
		"render folder -o slice.png":                                 input,
		"render folder -o slice.webm --turntable":                    input,
		"render scan.nrrd --state state.json -o state.png":           input,
		"attach sim --state state.json -o state.png":                 input,
		"render scan.nrrd -o new.png --save-state here/new.png":      twice,
		"view scan.nrrd -o new.png --save-state ahead.json":          twice,
		"render -o new%d.png --save-state new7.png":                  twice,
		"render -o held%d.png":                                       twice,
		"render -o next%d.png":                                       twice,
		"attach sim --record new.mp4 --save-state new.mp4":           twice,
		"render -o a.png --save-state scan.nrrd":                     noState,
		"view --serve :0 --save-state notes.json":                    noState,
		"attach sim --save-state soft.png":                           noState,
	} {
		if r := noDisplay.Run(t, strings.Fields(args)...); r.Exit != 2 || strings.Count(r.Stderr, "\n") != 1 || !strings.Contains(r.Stderr, reason) {
			t.Errorf("cugl %s: %+v", args, r)
		}
	}
	devicetest.Equal(t, everything(t), before)
}

func TestOutputsFollowLinksAndKeepModes(t *testing.T) {
	t.Parallel()
	picture, state, links := writeFile(t, "a.png", "older"), writeFile(t, "state.json", ""), t.TempDir()
	out, saved := filepath.Join(links, "out.png"), filepath.Join(links, "saved.json")
	devicetest.Check(t, os.Chmod(picture, 0o600), os.Chmod(state, 0o664), os.Symlink(picture, out), os.Symlink(state, saved))
	renderTo(t, out, "--size 8x8 --save-state "+saved, plainFile(t))
	renderTo(t, out, "--state "+state+" --save-state "+saved, plainFile(t))
	wantState(t, state)
	if width := maintest.ReadPNG(t, picture).Rect.Dx(); width != 8 {
		t.Errorf("the picture is %d wide", width)
	}
	for path, want := range map[string]fs.FileMode{picture: 0o600, state: 0o664, out: fs.ModeSymlink | 0o777, saved: fs.ModeSymlink | 0o777} {
		if got := devicetest.Must(os.Lstat(path)).Mode(); got != want {
			t.Errorf("%s is %v, want %v", path, got, want)
		}
	}
}

func TestNumberedPicturesLeaveNoStaleOnes(t *testing.T) {
	livetest.PrivateFolder(t)
	turn, series := "render "+plainFile(t)+" --turntable --frames ", "render "+rowsFile(t, 1, 2, 3, 4, 5, 6)
	t.Chdir(t.TempDir())
	// These are not of the sequence.
	devicetest.Check(t, os.WriteFile("f007.png", nil, 0o666), os.WriteFile("f7.png", nil, 0o666))
	devicetest.Check(t, publisher(t, "sim", live.Options{}).Publish(nil, box(2, 2, 0, 0.0, 1, 2, 3)))
	for _, c := range []struct {
		args, stale string
		count       int
	}{
		{turn + "6 -o", "", 6},
		{turn + "6 -o", "", 6},
		{turn + "2 -o", "f02.png to f05.png", 6},
		{"render --frames 5 -o", "f05.png", 6},
		{series + " -o", "f03.png to f05.png", 6},
		{series + " --overwrite -o", "", 3},
		{turn + "4 -o", "", 4},
		{"attach sim --frames 9 --record", "f01.png to f03.png", 4},
		{"attach sim --frames 1 --overwrite --record", "", 1},
	} {
		before := everything(t)
		r := noDisplay.Run(t, strings.Fields(c.args+" f%02d.png --size 8x8")...)
		if c.stale != "" {
			devicetest.Equal(t, everything(t), before)
		}
		refused := r.Exit == 1 && strings.HasPrefix(r.Stderr, "cugl: "+c.stale+" would") && strings.Contains(r.Stderr, "--overwrite")
		if names := videotest.Names("."); len(names) != c.count+2 || c.stale == "" && r.Exit != 0 || c.stale != "" && !refused {
			t.Fatalf("cugl %s: %+v left %v", c.args, r, names)
		}
	}
}

func TestSeriesWhoseFileChangesKeepsItsLastFrame(t *testing.T) {
	t.Parallel()
	other := devicetest.Must(os.ReadFile(rowsFile(t, make([]byte, 40)...)))
	for _, c := range []struct {
		reason string
		change func(path string) error
	}{
		{"deleted", os.Remove},
		{"saved again", func(path string) error { return os.WriteFile(path, other, 0o666) }},
		{"saved again", func(path string) error { return os.Rename(writeFile(t, "new", string(other)), path) }},
	} {
		file, out := rowsFile(t, 200, 200, 201, 201, 202, 202), filepath.Join(t.TempDir(), "out.png")
		page, process, wait := servedProcess(t, append([]string{"view", file, "-o", out}, strings.Fields(flatGray+"--view +z --range 0:255 --size 32x16 --no-overlay")...)...)
		devicetest.Check(t, c.change(file))
		devicetest.Must(page.Topic("info", func(info remotetest.Topic) bool { return strings.Contains(string(info.Value), c.reason) }))
		devicetest.Check(t, process.Signal(os.Interrupt))
		if r := wait(); r.Exit != 0 || strings.Count(r.Stderr, c.reason) != 1 || !near(maintest.ReadPNG(t, out).RGBAAt(8, 8).G, 201, 2) {
			t.Errorf("%s: %+v", c.reason, r)
		}
	}
}
