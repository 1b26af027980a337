package video

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/videotest"
)

const side = 32

var (
	check   = devicetest.Check
	options = Options{Width: side, Height: side, Rate: 25}
)

// greys writes frames whose top halves are 10 times their numbers, above noise.
func greys(count int) func(write func([]byte) error) error {
	return func(write func([]byte) error) error {
		noise := rand.NewChaCha8([32]byte{})
		for i := range count {
			frame := bytes.Repeat([]byte{byte(10 * i)}, 4*side*side)
			_, _ = noise.Read(frame[3*side*side:])
			if err := write(frame); err != nil {
				return err
			}
		}
		return nil
	}
}

func wantGreys(t *testing.T, path string, count int) {
	t.Helper()
	pixels := videotest.Corners(t, path)
	if len(pixels) != count {
		t.Fatalf("%s has %d frames, want %d", path, len(pixels), count)
	}
	for i, pixel := range pixels {
		if math.Abs(float64(pixel[1])-float64(10*i)) > 4 {
			t.Errorf("frame %d of %s is %v", i, path, pixel)
		}
	}
}

func olderVideo(t *testing.T, extension string) string {
	path := filepath.Join(t.TempDir(), "run"+extension)
	check(t, os.WriteFile(path, []byte("older"), 0o600))
	return path
}

func TestFinishedVideoIsAnOrdinaryFile(t *testing.T) {
	videotest.Each(t, func(t *testing.T, extension string) {
		for count, rate := range map[int]float64{1: 0.01, 20: 25, 7: 1000} {
			path := olderVideo(t, extension)
			check(t, FormatOf(path).Encode(path, Options{Width: side, Height: side, Rate: rate}, greys(count)))
			wantGreys(t, path, count)
			if got, _ := strconv.ParseFloat(videotest.Probe(path, "format=duration"), 64); math.Abs(got-float64(count)/rate) > 0.0015 {
				t.Errorf("%d frames at %v last %v s", count, rate, got)
			}
			data := devicetest.Must(os.ReadFile(path))
			if extension == ".webm" && bytes.Count(data, []byte("\x1c\x53\xbb\x6b")) != 2 {
				t.Error("want cues, and their place in the file's head")
			} else if index := bytes.Index(data, []byte("moov")); extension != ".webm" &&
				(index < 0 || index > bytes.Index(data, []byte("mdat")) || bytes.Contains(data, []byte("mvex"))) {
				t.Error("want one index, before the frames")
			}
			devicetest.Equal(t, videotest.Names(filepath.Dir(path)), []string{"run" + extension})
			if mode := devicetest.Must(os.Stat(path)).Mode(); mode != 0o600 {
				t.Errorf("the mode became %v", mode)
			}
		}
	})
}

func TestColoursDecodeAsThemselves(t *testing.T) {
	videotest.Each(t, func(t *testing.T, extension string) {
		for _, o := range []Options{options, {Width: side, Height: side, Rate: 25, Transparent: extension != ".mp4"}} {
			path, want := olderVideo(t, extension), [][3]byte{{200, 50, 100}, {0, 255, 0}, {20, 20, 20}}
			check(t, FormatOf(path).Encode(path, o, func(write func([]byte) error) (err error) {
				for _, c := range want {
					err = errors.Join(err, write(bytes.Repeat(append(c[:], 255), side*side)))
				}
				return err
			}))
			got := videotest.Corners(t, path)
			for i := range 3 * len(want) {
				if math.Abs(float64(got[i/3][i%3])-float64(want[i/3][i%3])) > 2 {
					t.Fatalf("got %v, want %v", got, want)
				}
			}
			if tags := videotest.Probe(path, "frame=color_space"); strings.Count(tags, "bt709") != len(want) {
				t.Errorf("the frames are tagged %q", tags)
			}
		}
	})
}

func TestFullDiskKeepsTheFramesAndTheOlderVideo(t *testing.T) {
	videotest.Each(t, func(t *testing.T, extension string) {
		const count = 20
		path := olderVideo(t, extension)
		check(t, FormatOf(path).Encode(path, options, greys(count)))
		good := devicetest.Must(os.ReadFile(path))
		size := int64(len(good))
		for _, c := range []struct {
			room  int64
			run   string
			least int
		}{{size / 2, "rawvideo", 3}, {size - 1, "rawvideo", 12}, {size - 1, "copy", count}, {size / 2, "copy", count}} {
			if c.run == "copy" && !FormatOf(path).fragmented {
				continue
			}
			t.Run(c.run, func(t *testing.T) {
				t.Setenv("PATH", videotest.Cramped(t, c.room, c.run))
				err := FormatOf(path).Encode(path, options, greys(count))
				if err == nil || !strings.Contains(err.Error(), "File too large") {
					t.Fatalf("with room for %d of %d bytes: %v", c.room, size, err)
				}
				partial, frames := videotest.Kept(t, err.Error())
				if wantGreys(t, partial, frames); frames < c.least {
					t.Errorf("only %d frames are kept", frames)
				}
				check(t, os.Remove(partial))
				devicetest.Equal(t, devicetest.Must(os.ReadFile(path)), good)
				devicetest.Equal(t, videotest.Names(filepath.Dir(path)), []string{"run" + extension})
			})
		}
	})
}

func TestFailuresKeepEarlierPartialFiles(t *testing.T) {
	videotest.Each(t, func(t *testing.T, extension string) {
		path, failure := olderVideo(t, extension), errors.New("lost the card")
		for _, count := range []int{3, 0, 1} {
			devicetest.Refused(t, FormatOf(path).Encode(path, options, func(write func([]byte) error) error {
				return errors.Join(greys(count)(write), failure)
			}), failure)
		}
		folder := filepath.Dir(path)
		wantGreys(t, filepath.Join(folder, "run.partial"+extension), 3)
		wantGreys(t, filepath.Join(folder, "run.partial-2"+extension), 1)
		if names := videotest.Names(folder); len(names) != 3 || string(devicetest.Must(os.ReadFile(path))) != "older" {
			t.Errorf("left %v, or changed the older video", names)
		}
	})
}

// A file may be cut anywhere. ffprobe tells where the data of each frame ends.
func TestEveryCutCountsItsWholeFrames(t *testing.T) {
	videotest.Each(t, func(t *testing.T, extension string) {
		path := olderVideo(t, extension)
		format := FormatOf(path)
		err := format.Encode(path, options, func(write func([]byte) error) error { return errors.Join(greys(4)(write), os.ErrClosed) })
		partial, _ := videotest.Kept(t, err.Error())
		var ends []int
		for line := range strings.FieldsSeq(videotest.Probe(partial, "packet=pos,size")) {
			numbers := strings.Split(line, ",")
			ends = append(ends, devicetest.Must(strconv.Atoi(numbers[0]))+devicetest.Must(strconv.Atoi(numbers[1])))
		}
		data := devicetest.Must(os.ReadFile(partial))
		for cut := range len(data) {
			held, whole := format.inspect(&tree{file: bytes.NewReader(data[:cut])}, int64(cut)), 0
			for _, end := range ends {
				if extension == ".webm" {
					end += 4 // its position is that of a block's header
				}
				if end <= cut {
					whole++
				}
			}
			if held.frames != whole || held.finished || held.end > int64(cut) {
				t.Fatalf("cut at %d of %d: got %+v, want %d frames of those that end at %v", cut, len(data), held, whole, ends)
			}
		}
	})
}
