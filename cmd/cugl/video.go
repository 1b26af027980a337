package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os/exec"
	"strings"
	"syscall"

	"github.com/go-cugl/cugl/internal/atomicfile"
)

// videoFormat is how ffmpeg writes one kind of file.
type videoFormat struct {
	options                   string
	opaquePixels, clearPixels string // clearPixels is empty if the format has no alpha
	evenSides                 bool
}

var videoFormats = map[string]videoFormat{
	".mp4":  {"-f mp4 -c:v libx264 -crf 18 -movflags +faststart", "yuv420p", "", true},
	".webm": {"-f webm -c:v libvpx-vp9 -crf 24 -b:v 0 -row-mt 1", "yuv420p", "yuva420p", false},
	".mov":  {"-f mov -c:v prores_ks -profile:v 4444", "yuv444p10le", "yuva444p10le", false},
}

// colorOptions state the conversion from RGB, which players otherwise guess from the size.
const colorOptions = "-vf scale=out_color_matrix=bt709:flags=accurate_rnd -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1"

// video is a file that ffmpeg makes from raw frames.
type video struct {
	videoFormat
	width, height int
	transparent   bool
}

func parseRate(text string) (float64, error) {
	rate, err := parseNumber(text)
	if err == nil && (rate < 0.01 || rate > 1000) {
		err = fmt.Errorf("%v is not from 0.01 to 1000", rate)
	}
	return rate, err
}

func (v *video) check() error {
	if v.transparent && v.clearPixels == "" {
		return usagef("--background transparent needs .png, .webm or .mov")
	}
	if v.evenSides && (v.width%2 != 0 || v.height%2 != 0) {
		return usagef("--size %dx%d: this format needs an even width and height; .webm and .mov take any", v.width, v.height)
	}
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		return errors.New("a video needs ffmpeg on PATH: install it, or write numbered pictures with -o OUT%04d.png")
	}
	return nil
}

// encode replaces the file at path once ffmpeg has finished all that frames writes.
func (v *video) encode(ctx context.Context, path string, rate float64, frames func(frameWriter) error) error {
	return atomicfile.WriteNamed(path, func(temporary string) error {
		ffmpeg := exec.CommandContext(ctx, "ffmpeg", v.arguments(rate, temporary)...)
		var complaints strings.Builder
		ffmpeg.Stderr = &complaints
		ffmpeg.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // a terminal's Ctrl-C is for cugl to answer
		pipe, err := ffmpeg.StdinPipe()
		if err != nil {
			return err
		}
		if err := ffmpeg.Start(); err != nil {
			return err
		}
		err = frames(func(_ int, img *image.NRGBA) error {
			_, err := pipe.Write(img.Pix)
			return err
		})
		closeErr := pipe.Close()
		if failure := ffmpeg.Wait(); failure != nil {
			// A broken pipe says less than ffmpeg does.
			if cause, _, _ := strings.Cut(complaints.String(), "\n"); err == nil || errors.Is(err, syscall.EPIPE) {
				return fmt.Errorf("ffmpeg: %s", cmp.Or(cause, failure.Error()))
			}
		}
		return cmp.Or(err, closeErr)
	})
}

func (v *video) arguments(rate float64, path string) []string {
	pixels := v.opaquePixels
	if v.transparent {
		pixels = v.clearPixels
	}
	options := fmt.Sprintf("-v error -y -f rawvideo -pixel_format rgba -video_size %dx%d -framerate %g -i pipe:0 %s %s -pix_fmt %s",
		v.width, v.height, rate, colorOptions, v.options, pixels)
	// The prefix keeps a name from passing for an option or a protocol.
	return append(strings.Fields(options), "file:"+path)
}
