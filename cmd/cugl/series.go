package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

// timing is how long the files play, and the frame at which they all start, if --frame gives
// one. Where the files' own flags differ, each that has a --frame stays there, and the rest play.
func timing(sources []*source) (length int, start *int) {
	together, longest, found := true, 1, false
	for _, s := range sources {
		if s.frames() == 1 {
			continue
		} else if s.file.frame == nil {
			length = max(length, s.frames())
		}
		if !found {
			start, found = s.file.frame, true
		}
		together = together && start != nil && s.file.frame != nil && *start == *s.file.frame
		longest = max(longest, s.frames())
	}
	if together {
		return longest, start
	}
	return max(length, 1), nil
}

// startTimeline has the viewer take frame 0 to be showing, and says which new files are out of step.
func (s *stage) startTimeline(added []*actor) error {
	length, start := timing(s.sources)
	for _, a := range added {
		if a.volume == nil {
			continue
		}
		frames := a.source.frames()
		if a.plays = frames > 1 && (start != nil || a.source.file.frame == nil); !a.plays {
			if err := a.in.read(func() error { return a.show(s.viewer, a.in.frame) }); err != nil {
				return err
			}
		}
	}
	if leader := s.leader(); leader != nil {
		for _, a := range added {
			if a.plays && a.in == a.source.channels[0] {
				a.noticeLag(leader)
			}
		}
	}
	return cmp.Or(s.showFrame(0), s.viewer.SetTimeline(viewer.Timeline{Frames: length, Rate: s.rate, Show: s.showFrame}))
}

// leader is the first of the longest series that play, or nil.
func (s *stage) leader() (longest *actor) {
	for _, a := range s.actors {
		if a.plays && (longest == nil || a.source.frames() > longest.source.frames()) {
			longest = a
		}
	}
	return longest
}

func (a *actor) noticeLag(leader *actor) {
	if own, most := a.source.frames(), leader.source.frames(); own < most {
		noticef(a.source.path, "it has %d frames and %s has %d, so its last one stays", own, leader.source.path, most)
	}
	if own, others := a.in.Times(), leader.in.Times(); own != nil && others != nil && !slices.Equal(own, others[:len(own)]) {
		noticef(a.source.path, "its times are not those of %s, but they play frame by frame", leader.source.path)
	}
}

func (a *actor) show(v *viewer.Viewer, frame int) (err error) {
	if frame = min(frame, a.source.frames()-1); frame != a.frame {
		err = a.volume.LoadFrame(v.Stream(), frame)
	}
	if err == nil {
		a.frame = frame
	}
	return a.explain(err)
}

// showFrame goes back if a file fails, so that the layers never show different times.
func (s *stage) showFrame(frame int) (err error) {
	for _, a := range s.actors {
		if a.plays && err == nil {
			err = a.show(s.viewer, frame)
		}
	}
	if err == nil {
		s.frame = frame
	}
	for _, a := range s.actors {
		if a.plays {
			_ = a.show(s.viewer, s.frame) // the first failure is the one to report
		}
	}
	s.explain(err)
	return err
}

// explain keeps the reason why a series has stopped on show, until it goes on.
func (s *stage) explain(err error) {
	if err != nil {
		s.viewer.SetAlert(err.Error())
	} else if s.stuck {
		s.viewer.SetStatus("")
	}
	s.stuck = err != nil
}

// filmFrame is showFrame for a film, whose viewer has no part in it.
func (s *stage) filmFrame(frame int) error {
	time := math.NaN()
	if times := s.leader().in.Times(); frame < len(times) {
		time = times[frame]
	}
	s.viewer.SetStep(int64(frame), time)
	return s.showFrame(frame)
}

// planSeries spreads a time series over the film's frames, and fits the layers to it.
func (f *export) planSeries(s *stage, length int) (err error) {
	if f.frames == 0 {
		f.frames, f.rate = length, cmp.Or(f.rate, seriesRate)
	}
	s.viewer.Framing().Visible = false // later frames may fill other parts of the box
	for _, a := range s.actors {
		err = cmp.Or(err, a.fitSeries(s.viewer, length))
	}
	return err
}

// fitSeries fits the style's automatic parts to so many frames of a series.
func (a *actor) fitSeries(v *viewer.Viewer, most int) error {
	if !a.plays {
		return nil
	}
	style, frames := a.volume.Style(), min(a.source.frames(), most)
	if style.Range != [2]float64{} && (style.Mode != scene.Iso || style.Iso != nil) {
		return nil
	}
	return a.in.progress.during("Finding the range", int64(frames+1)*a.in.frameBytes(), func() error {
		return a.explain(a.volume.FitSeries(v.Stream(), frames))
	})
}

// fitPlaying is fitSeries for a user who is waiting, so it samples long series.
// A frame that cannot be read is reported when its turn comes.
func fitPlaying(v *viewer.Viewer, actors []*actor) {
	const fewest, mostBytes = 8, 1 << 30
	var frameBytes int64
	for _, a := range actors {
		if a.plays {
			frameBytes += a.in.frameBytes()
		}
	}
	for _, a := range actors {
		_ = a.fitSeries(v, int(max(fewest, min(mostBytes/max(frameBytes, 1), 1000))))
	}
}
