// Package video has ffmpeg encode frames so that, whatever ends the work, those so
// far can be played. They go one by one into a partial file that people can see,
// and only a video that is known to be whole takes the output's name.
package video

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Format is one kind of file.
type Format struct {
	// EvenSides says that the width and the height must be even.
	EvenSides bool

	container, encoder        string // ffmpeg's options; no encoder may hold frames back
	opaquePixels, clearPixels string // clearPixels is empty if the format has no alpha
	// fragmented says that the partial file is copied into an ordinary one at the end.
	fragmented bool
	inspect    func(t *tree, size int64) contents
}

var formats = map[string]*Format{
	".mp4": {
		container: "mp4", encoder: "libx264 -crf 20 -tune zerolatency",
		opaquePixels: "yuv420p", EvenSides: true, fragmented: true, inspect: inspectBoxes,
	},
	".mov": {
		container: "mov", encoder: "prores_ks -profile:v 4444 -thread_type slice",
		opaquePixels: "yuv444p10le", clearPixels: "yuva444p10le", fragmented: true, inspect: inspectBoxes,
	},
	".webm": {
		container: "webm", encoder: "libvpx-vp9 -crf 24 -b:v 0 -row-mt 1 -lag-in-frames 0",
		opaquePixels: "yuv420p", clearPixels: "yuva420p", inspect: inspectWebM,
	},
}

// FormatOf goes by the extension, and is nil if that is not a video's.
func FormatOf(path string) *Format { return formats[strings.ToLower(filepath.Ext(path))] }

// HasAlpha reports whether the format can be transparent.
func (f *Format) HasAlpha() bool { return f.clearPixels != "" }

// Options describe the frames, which are RGBA with straight alpha.
type Options struct {
	Width, Height int
	Rate          float64
	Transparent   bool
}

// colorOptions state the conversion from RGB, which players otherwise guess from
// the size. ProRes takes it from each frame, and the containers from the stream.
const colorOptions = "-vf scale=out_color_matrix=bt709:flags=accurate_rnd," +
	"setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1 " +
	"-colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1"

// encodeArguments make each frame reach the file as soon as the next one is encoded.
func (f *Format) encodeArguments(o Options, path string) []string {
	pixels, eachFrame := f.opaquePixels, "-cluster_size_limit 0 -cluster_time_limit 0"
	if o.Transparent {
		pixels = f.clearPixels
	}
	if f.fragmented {
		eachFrame = "-movflags +empty_moov+frag_every_frame+default_base_moof+skip_trailer"
	}
	options := fmt.Sprintf("-probesize 32 -f rawvideo -pixel_format rgba -video_size %dx%d -framerate %g -i pipe:0 %s -c:v %s -pix_fmt %s -f %s %s -flush_packets 1",
		o.Width, o.Height, o.Rate, colorOptions, f.encoder, pixels, f.container, eachFrame)
	return append(strings.Fields(options), fileURL(path))
}

// copyArguments put the index first, so that a browser can play the file as it loads.
func (f *Format) copyArguments(from, to string) []string {
	return []string{"-xerror", "-f", f.container, "-i", fileURL(from), "-c", "copy", "-f", f.container, "-movflags", "+faststart", fileURL(to)}
}

// fileURL keeps a name from passing for an option or a protocol.
func fileURL(path string) string { return "file:" + path }
