package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/go-cugl/cugl/internal/interrupt"
	"github.com/go-cugl/cugl/volume"
)

func convertCommand() *cobra.Command {
	var file fileFlags
	var output string
	var options volume.WriteOptions
	command := &cobra.Command{
		Use:   "convert FILE -o OUT.zarr",
		Short: "Write a volume as an OME-Zarr pyramid, which opens at once at any size",
		Example: `  cugl convert scan.nii.gz -o scan.zarr
  cugl convert 'slice*.tif' -o stack.zarr --spacing 0.5,0.5,2
  cugl convert regions.nrrd -o regions.zarr --labels`,
		Args: oneFile,
		RunE: func(_ *cobra.Command, files []string) error {
			if !strings.EqualFold(filepath.Ext(filepath.Clean(output)), ".zarr") {
				return usagef("name the store to write with -o OUT.zarr")
			}
			return convert(&file, files[0], output, options)
		},
	}
	flags := command.Flags()
	flags.StringVarP(&output, "output", "o", "", "the store to write: `OUT`.zarr (required)")
	file.bindVolume(flags)
	switchFlag(flags, "labels", "the values are the ids of regions, and are never averaged (default what the file says)", &options.Labels)
	flags.BoolVar(&options.Overwrite, "overwrite", false, "replace a Zarr store that is there already")
	return command
}

func convert(file *fileFlags, path, output string, options volume.WriteOptions) error {
	channels, err := file.openWith(path, func(options volume.Options) ([]*volume.File, error) {
		return volume.OpenChannels(path, options, math.MaxInt)
	})
	if errors.As(err, new(meshError)) {
		return usagef("%s is a mesh or point cloud, and only volumes are converted", path)
	} else if err != nil {
		return err
	}
	var files []*volume.File
	for _, in := range channels {
		defer in.Close() //nolint:errcheck // it was only read
		files = append(files, in.File)
	}
	var bar progress
	options.Progress = bar.report
	total := channels[0].frameBytes() * int64(len(files)*files[0].Header().Frames)
	switch err := bar.during("Converting", total, func() error { return volume.Convert(interrupt.Context(), output, files, options) }); {
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("%w; %s was not written", errInterrupted, output)
	case errors.Is(err, fs.ErrExist) && !options.Overwrite:
		return fmt.Errorf("%w; add --overwrite to replace it", err)
	default:
		return err
	}
}
