package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/go-cugl/cugl/volume"
)

// slabBytes bounds the memory that info needs, whatever the file's size.
const slabBytes = 32 << 20

// description is what info prints. Min, Max, Mean, Missing and Value cover one frame.
type description struct {
	Format  string        `json:"format"`
	Type    string        `json:"type"`
	Dims    [3]int        `json:"dims"`
	Frames  int           `json:"frames"`
	Levels  int           `json:"levels,omitempty"` // of a pyramid
	Spacing [3]float64    `json:"spacing"`
	Affine  [3][4]float64 `json:"affine"`
	Min     number        `json:"min"`
	Max     number        `json:"max"`
	Mean    number        `json:"mean"`
	Missing int64         `json:"missing,omitempty"` // values that are not finite
	Value   *number       `json:"value,omitempty"`
	Times   []float64     `json:"times,omitempty"`
	facts
}

// number is null in JSON unless it is finite.
type number float64

func (n number) MarshalJSON() ([]byte, error) {
	if value := float64(n); !math.IsNaN(value) && !math.IsInf(value, 0) {
		return json.Marshal(value)
	}
	return []byte("null"), nil
}

func oneFile(c *cobra.Command, files []string) error {
	err := cobra.ExactArgs(1)(c, files)
	if len(files) > 1 {
		err = fmt.Errorf("%w; for a series, put its pattern in quotes, as in 'step*.vti'", err)
	}
	return err
}

func infoCommand() *cobra.Command {
	var file fileFlags
	var at *[3]int
	command := &cobra.Command{
		Use:   "info FILE",
		Short: "Print a volume's size, spacing and values, or a mesh's counts and bounds",
		Example: `  cugl info scan.nii.gz
  cugl info scan.nii.gz --json --at 64,64,10`,
		Args: oneFile,
	}
	command.Flags().SortFlags = false
	asJSON := command.Flags().Bool("json", false, "print JSON")
	parsedFlag(command.Flags(), "at", "also print the value of the voxel `X,Y,Z`", optional(&at, parseTriple(parseAtLeast(0))))
	file.bind(command.Flags())
	command.RunE = func(_ *cobra.Command, files []string) error {
		in, err := file.open(files[0])
		if errors.As(err, new(meshError)) {
			return printMeshInfo(files[0], file.given() || at != nil, *asJSON)
		}
		if err != nil {
			return err
		}
		defer func() { _ = in.Close() }() // it was only read
		h := in.Header()
		if at != nil && (at[0] >= h.Dims[0] || at[1] >= h.Dims[1] || at[2] >= h.Dims[2]) {
			return usagef("--at: voxel %v lies outside the volume, whose size is %v", *at, h.Dims)
		}
		d := description{Format: h.Format, Type: h.Type.String(), Dims: h.Dims, Frames: h.Frames, Spacing: h.Spacing, Affine: h.Affine, facts: factsOf(h)}
		if in.Levels() > 1 {
			d.Levels = in.Levels()
		}
		d.Times = in.Times()
		if err := in.read(func() error { return d.measure(in, at) }); err != nil {
			return err
		}
		return printResult(d, *asJSON)
	}
	return command
}

func (d *description) measure(in input, at *[3]int) error {
	depth := d.Dims[2]
	planes := int(max(1, slabBytes/(in.frameBytes()/int64(depth))))
	total := volume.Stats{Min: math.Inf(1), Max: math.Inf(-1)}
	for z := 0; z < depth; z += planes {
		slab, err := in.ReadSlab(in.frame, z, min(z+planes, depth))
		if err != nil {
			return err
		}
		if s := slab.Stats(); s.Finite > 0 {
			total.Finite += s.Finite
			share := float64(s.Finite) / float64(total.Finite)
			total.Min, total.Max, total.Mean = min(total.Min, s.Min), max(total.Max, s.Max), total.Mean*(1-share)+s.Mean*share
		}
		if at != nil && z <= at[2] && at[2] < z+planes {
			value, err := slab.At(at[0], at[1], at[2]-z)
			if err != nil {
				return err
			}
			d.Value = new(number(value))
		}
	}
	if total.Finite == 0 {
		total = volume.Stats{Min: math.NaN(), Max: math.NaN(), Mean: math.NaN()}
	}
	d.Missing = int64(d.Dims[0])*int64(d.Dims[1])*int64(depth) - total.Finite
	d.Min, d.Max, d.Mean = number(total.Min), number(total.Max), number(total.Mean)
	return nil
}

func (d description) String() string {
	digits := digitsFor(float64(d.Min), float64(d.Max))
	lines := []string{
		"format   " + d.Format,
		"type     " + d.Type,
		fmt.Sprintf("dims     %d x %d x %d", d.Dims[0], d.Dims[1], d.Dims[2]),
		fmt.Sprintf("frames   %d", d.Frames),
		fmt.Sprintf("spacing  %.6g x %.6g x %.6g", d.Spacing[0], d.Spacing[1], d.Spacing[2]),
		fmt.Sprintf("min      %.*g", digits, d.Min),
		fmt.Sprintf("max      %.*g", digits, d.Max),
		fmt.Sprintf("mean     %.*g", digits, d.Mean),
	}
	if d.Missing > 0 {
		lines = append(lines, fmt.Sprintf("missing  %d", d.Missing))
	}
	if d.Levels > 0 {
		lines = append(lines, fmt.Sprintf("levels   %d", d.Levels))
	}
	if n := len(d.Times); n > 0 {
		lines = append(lines, "times    "+rangeText(d.Times[0], " to ", d.Times[n-1]))
	}
	if d.Value != nil {
		lines = append(lines, fmt.Sprintf("value    %.*g", digits, *d.Value))
	}
	return strings.Join(append(lines, d.lines()...), "\n")
}
