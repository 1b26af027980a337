package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/go-cugl/cugl/cmd/cugl/internal/cluster"
	"github.com/go-cugl/cugl/volume"
)

// fileFlags say what to read from a file.
type fileFlags struct {
	options volume.Options
	frame   *int
}

func (f *fileFlags) bind(flags *pflag.FlagSet) {
	parsedFlag(flags, "frame", "use frame `N` of a time series, counted from 0", optional(&f.frame, parseAtLeast(0)))
	f.bindVolume(flags)
}

// bindVolume leaves out --frame.
func (f *fileFlags) bindVolume(flags *pflag.FlagSet) {
	flags.Func("select", "the array, series, channel or component, by `NAME` or number, if the file has several", func(text string) error {
		f.options.Select = strings.TrimSpace(text)
		return nil
	})
	parsedFlag(flags, "level", "use level `N` of a pyramid, 0 being the finest", into(&f.options.Level, parseAtLeast(0)))
	parsedFlag(flags, "dims", "a raw file's size as `WxHxD`", into(&f.options.Dims, parseTriple(parseAtLeast(1))))
	parsedFlag(flags, "type", "a raw file's `TYPE`: uint8, int16, float32 and so on", into(&f.options.Type, volume.ParseType))
	parsedFlag(flags, "spacing", "voxel size `X,Y,Z`, in place of the file's", into(&f.options.Spacing, parseTriple(parsePositive)))
}

func (f *fileFlags) given() bool {
	o := f.options
	return f.frame != nil || o.Select != "" || o.Level != 0 || o.Dims != [3]int{} || o.Type != 0 || o.Spacing != [3]float64{}
}

// input is an open file and the frame that was asked for.
type input struct {
	*volume.File
	path     string
	frame    int
	progress *progress
	origin   *cluster.Origin
}

// open reads the header alone, and prints its notices.
func (f *fileFlags) open(path string) (input, error) {
	all, err := f.openWith(path, func(options volume.Options) ([]*volume.File, error) {
		file, err := volume.Open(path, options)
		return []*volume.File{file}, err
	})
	if err != nil {
		return input{}, err
	}
	if err := all[0].choose(f.frame); err != nil {
		return input{}, errors.Join(err, all[0].Close())
	}
	return all[0], nil
}

// openChannels is open for all the channels, and chooses no frame.
func (f *fileFlags) openChannels(path string) ([]input, error) {
	return f.openWith(path, func(options volume.Options) ([]*volume.File, error) {
		return volume.OpenChannels(path, options, maxVolumes)
	})
}

func (f *fileFlags) openWith(path string, open func(volume.Options) ([]*volume.File, error)) (all []input, err error) {
	options, bar := f.options, new(progress)
	options.Progress = bar.report
	files, err := open(options)
	switch {
	case isMesh(path, err):
		return nil, meshError{path}
	case errors.Is(err, volume.ErrLayoutNeeded):
		return nil, fmt.Errorf("%w; if it is raw data, pass --dims WxHxD and --type TYPE", err)
	case errors.Is(err, volume.ErrChoiceNeeded):
		return nil, fmt.Errorf("%w; choose one with --select", err)
	case err != nil:
		return nil, err
	}
	for _, notice := range files[0].Header().Notices() {
		noticef(path, "%s", notice)
	}
	for i, file := range files {
		all = append(all, input{File: file, path: path, progress: bar, origin: &cluster.Origin{Path: path, Options: f.options, Channel: i}})
	}
	return all, nil
}

func noticef(path, format string, args ...any) {
	fmt.Fprintf(os.Stderr, "cugl: %s: %s\n", path, fmt.Sprintf(format, args...))
}

func (in *input) choose(frame *int) error {
	override(&in.frame, frame)
	if frames := in.Header().Frames; in.frame >= frames {
		return usagef("--frame: %s has frames 0 to %d, not %d", in.path, frames-1, in.frame)
	}
	return nil
}

func (in input) frameBytes() int64 {
	h := in.Header()
	return int64(h.Dims[0]) * int64(h.Dims[1]) * int64(h.Dims[2]) * int64(h.Type.Size())
}

// read runs work, which reads one frame, with a progress bar.
func (in input) read(work func() error) error {
	return in.progress.during("Loading", in.frameBytes(), work)
}

func (in input) lattice() lattice {
	h := in.Header()
	l := lattice{dims: h.Dims}
	for row := range 3 {
		for column := range 3 {
			l.steps.Set(row, column, float32(h.Affine[row][column]))
		}
	}
	return l
}
