// Package film writes frames as a video or as numbered pictures, while later ones
// are drawn. docs/outputs.md says what is kept when that is cut short.
package film

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"os/exec"
	"path/filepath"

	"github.com/go-cugl/cugl/internal/atomicfile"
	"github.com/go-cugl/cugl/internal/film/video"
	"github.com/go-cugl/cugl/internal/picture"
)

// The limits of a frame rate.
const (
	LeastRate = 0.01
	MostRate  = 1000
)

// FramesOf is how many frames show some seconds, with both their ends.
func FramesOf(seconds, rate float64) int { return int(math.Ceil(seconds*rate-1e-6)) + 1 }

// IsVideo goes by an output's name.
func IsVideo(output string) bool { return video.FormatOf(output) != nil }

// IsSequence reports whether an output's name is that of a video or of numbered pictures.
func IsSequence(output string) bool {
	return IsVideo(output) || numberField.MatchString(filepath.Base(output))
}

// CheckName accepts the name of one picture too.
func CheckName(output string) error {
	switch {
	case IsVideo(output):
	case picture.CheckName(output) != nil:
		return fmt.Errorf("the output %q must end in .png, .mp4, .webm or .mov", output)
	case len(numberField.FindAllString(filepath.Base(output), -1)) > 1:
		return fmt.Errorf("%q has more than one place for a number", output)
	}
	return nil
}

// Frames describes what is written. Only a video has a Rate.
type Frames = video.Options

// CheckFrames refuses what the output's format cannot hold.
func CheckFrames(output string, f Frames) error {
	if format := video.FormatOf(output); format != nil && f.Transparent && !format.HasAlpha() {
		return errors.New("a transparent background needs .png, .webm or .mov")
	}
	if NearestSize(output, f.Width, f.Height) != image.Pt(f.Width, f.Height) {
		return fmt.Errorf("size %dx%d: this format needs an even width and height; .webm and .mov take any", f.Width, f.Height)
	}
	return nil
}

// NearestSize is one that the output's format can hold.
func NearestSize(output string, width, height int) image.Point {
	if format := video.FormatOf(output); format != nil && format.EvenSides {
		return image.Pt(max(width&^1, 2), max(height&^1, 2))
	}
	return image.Pt(width, height)
}

// Film is an output that can be written once.
type Film struct {
	output   string
	numbered *numbered // nil for a video
}

// New finds what would stop a sequence being written, and changes nothing.
// overwrite lets numbered pictures remove those of an older, longer sequence.
func New(output string, overwrite bool) (_ *Film, err error) {
	f := &Film{output: output}
	if !IsVideo(output) {
		f.numbered, err = findNumbered(output, overwrite)
		return f, err
	}
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		return nil, errors.New("a video needs ffmpeg on PATH: install it, or write numbered pictures with -o OUT%04d.png")
	}
	return f, atomicfile.Check(output)
}

// NameFlag has messages name another flag than the command's --overwrite, unless it is empty.
func (f *Film) NameFlag(overwrite string) {
	if f.numbered != nil && overwrite != "" {
		f.numbered.flag = overwrite
	}
}

// Replaces names a video's file, or those of the numbered pictures that are there already.
func (f *Film) Replaces() (names []string) {
	if f.numbered == nil {
		return []string{f.output}
	}
	for _, number := range f.numbered.older {
		names = append(names, f.numbered.name(number))
	}
	return names
}

// NewPicture is the numbered picture, not there yet, that has a file's base name. It is empty if there is none.
func (f *Film) NewPicture(base string) string {
	if n := f.numbered; n != nil {
		if number, is := n.numberOf(base); is && !n.hasOlder(number) {
			return n.name(number)
		}
	}
	return ""
}

// Plan refuses numbered pictures that would leave older ones behind them, if there may be as few as count.
func (f *Film) Plan(count int) error {
	if f.numbered == nil {
		return nil
	}
	return f.numbered.plan(count)
}

// Write makes the video or the numbered pictures of all that source writes. If
// that fails, the error says what is kept.
func (f *Film) Write(ctx context.Context, frames Frames, source Source) error {
	if f.numbered != nil {
		return f.numbered.write(func(store func([]byte) error) error {
			return backlog{backlogLength(picturesBehind, frames.Width, frames.Height), encodePicture, store}.run(ctx, source)
		})
	}
	return video.FormatOf(f.output).Encode(f.output, frames, func(store func([]byte) error) error {
		pixels := func(img *image.NRGBA) ([]byte, error) { return img.Pix, nil }
		return backlog{backlogLength(videoBehind, frames.Width, frames.Height), pixels, store}.run(ctx, source)
	})
}

func encodePicture(img *image.NRGBA) ([]byte, error) {
	var file bytes.Buffer
	err := picture.Encode(&file, img)
	return file.Bytes(), err
}
