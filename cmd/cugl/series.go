package main

import (
	"cmp"
	"math"

	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

// shootSeries spreads a time series over the film's frames.
func (f *film) shootSeries(v *viewer.Viewer, layer *scene.Volume, in input) error {
	length := in.Header().Frames
	if f.frames == 0 {
		f.frames, f.rate = length, cmp.Or(f.rate, seriesRate)
	}
	f.aim(v)
	if err := fixRange(v, layer, in); err != nil {
		return err
	}
	shown := -1
	return f.shoot(v, func(index int) error {
		due := index * length / f.frames
		if due == shown {
			return nil
		}
		shown = due
		return layer.LoadFrame(v.Stream(), due)
	})
}

// fixRange fits the style's automatic parts to the whole series, since the first
// frame may be empty or faint.
func fixRange(v *viewer.Viewer, layer *scene.Volume, in input) error {
	style := layer.Style()
	if style.Range != [2]float64{} {
		return nil
	}
	s, err := surveySeries(in, layer.Reduction())
	if err != nil {
		return err
	}
	if s.widestSpan < 0.75*(s.greatest-s.least) {
		style.Range = [2]float64{s.least, s.greatest}
	}
	if err := cmp.Or(layer.SetStyle(style), layer.LoadFrame(v.Stream(), s.widest)); err != nil {
		return err
	}
	// A volume is fitted to the first frame that it draws.
	return v.Run(nil)
}

// survey sums up the finite values of a series.
type survey struct {
	least, greatest float64
	widest          int // the frame whose values spread most
	widestSpan      float64
}

func surveySeries(in input, reduction int) (survey, error) {
	s := survey{least: math.Inf(1), greatest: math.Inf(-1)}
	length := in.Header().Frames
	err := in.progress.during("Finding the range", int64(length)*in.frameBytes(), func() error {
		for frame := range length {
			grid, err := in.ReadReduced(frame, reduction)
			if err != nil {
				return err
			}
			stats := grid.Stats()
			if stats.Finite > 0 {
				s.least, s.greatest = min(s.least, stats.Min), max(s.greatest, stats.Max)
			}
			if span := stats.Max - stats.Min; span > s.widestSpan {
				s.widest, s.widestSpan = frame, span
			}
		}
		return nil
	})
	return s, err
}
