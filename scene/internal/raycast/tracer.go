package raycast

import (
	"cmp"
	"errors"
	"time"

	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/light"
	kernel "github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/scene/internal/source"
	"github.com/go-cugl/cugl/scene/internal/space"
	"github.com/go-gl/mathgl/mgl64"
)

// Tracing is the light of a traced picture.
type Tracing struct {
	light.Tracing // but for First, End and Width
	Exposure      float32
	Samples       int
	Progressive   bool // a frame takes only the samples that it has time for
}

const (
	samplesInALaunch = 32 // few enough for a desktop's watchdog
	// A progressive frame's time, just after a change and at rest.
	movingBudget, restingBudget = 12 * time.Millisecond, 30 * time.Millisecond
)

// Film is the samples that one picture has so far.
type Film struct {
	sums, glassSums core.Region
	samples         int
	members         witness
	subject         subject

	start, end *core.Event
	timed      int // the samples between them, until they have been read
	perSample  time.Duration
}

// subject is what the samples depend on, besides the members.
type subject struct {
	rays    kernel.Cast
	view    mgl64.Mat4
	tracing light.Tracing
	digest  uint64
}

// Close frees the memory, and leaves it ready for use.
func (f *Film) Close() error {
	err := errors.Join(f.sums.Close(), f.glassSums.Close(), f.start.Close(), f.end.Close())
	*f = Film{}
	return err
}

// budget is how many samples a progressive frame takes.
func (f *Film) budget() (int, error) {
	if f.timed > 0 {
		if done, err := f.end.Done(); err != nil {
			return 0, err
		} else if done {
			elapsed, err := f.end.Since(f.start)
			if err != nil {
				return 0, err
			}
			f.perSample, f.timed = elapsed/time.Duration(f.timed), 0
		}
	}
	if f.perSample <= 0 {
		return 1, nil
	}
	budget := restingBudget
	if f.samples == 0 {
		budget = movingBudget
	}
	return min(max(int(budget/f.perSample), 1), samplesInALaunch), nil
}

// timing runs a launch of so many samples, between the events if those are free.
func (f *Film) timing(stream *core.Stream, samples int, launch func() error) (err error) {
	if f.timed > 0 {
		return launch()
	}
	if f.start == nil {
		f.start, err = stream.Device().NewEvent(true)
	}
	if f.end == nil && err == nil {
		f.end, err = stream.Device().NewEvent(true)
	}
	if err == nil {
		err = cmp.Or(stream.Record(f.start), launch(), stream.Record(f.end))
	}
	if err == nil {
		f.timed = samples
	}
	return err
}

// digest waits for a hash of the depths, fragments and projections, if there are any.
func digest(stage *source.Stage, frame *space.Frame, fragments Fragments, backdrop *Target, ends core.Sampler) (uint64, error) {
	if fragments.Samples == 0 && backdrop.Picture.Len() == 0 && ends == (core.Sampler{}) {
		return 0, nil
	}
	total, err := source.Results[uint64](stage, frame.Stream, 1, 0)
	if corner, extent := pixelsOf(frame.Area); err == nil {
		err = light.Digest((*core.Stream)(frame.Stream), core.Over(frame.Area.Dx(), (frame.Area.Dy()-1)/light.DigestRows+1), total, corner, extent,
			fragments.Heads, fragments.Nodes, fragments.surfaces(frame), backdrop.Picture, backdrop.Depths, ends)
	}
	read, unread := source.Fetch[uint64](stage, frame.Stream, 1)
	return read[0], cmp.Or(err, unread)
}

// Trace is [Mixer.Cast] by path tracing, for at least one member in any mode but a projection. It
// adds to the film's samples, or starts anew if they no longer hold, and gives how many it has.
func (m *Mixer) Trace(frame *space.Frame, members, projections []Member, fragments Fragments, to Target, film *Film, t *Tracing) (int, error) {
	stream, stage := (*core.Stream)(frame.Stream), members[0].field.Stage()
	backdrop, err := m.project(frame, projections, to)
	if err != nil {
		return 0, err
	}
	now, pixels, glazed := subject{view: frame.View, tracing: t.Tracing}, frame.Viewport.Dx()*frame.Viewport.Dy(), fragments.Samples > 0 || len(projections) > 0
	var toWorld mgl64.Mat4
	now.rays, toWorld = commonRays(frame, members)
	now.rays.Key, now.tracing.Width = frame.Key, int32(frame.Viewport.Dx())
	now.digest, err = digest(stage, frame, fragments, &backdrop, to.Ends)
	if film.members.changed(members) || now != film.subject || film.samples > t.Samples || film.sums.Len() != pixels {
		film.subject, film.samples = now, 0
	}
	err = cmp.Or(err, reserveList[[4]float32](stage.Device, &film.sums, pixels), reserveList[[4]float32](stage.Device, &film.glassSums, pixels*int(space.Flag(glazed))))

	launch, wanted := light.TraceClouds, t.Samples
	for i := range members {
		if glazed || members[i].matter() != light.MatterCloud {
			launch = light.TraceAll
		}
	}
	if t.Progressive && err == nil {
		wanted, err = film.budget()
		wanted = min(film.samples+wanted, t.Samples)
	}
	if film.samples < wanted && err == nil {
		err = m.media.set(frame, members, toWorld, true)
	}
	for tracing := now.tracing; film.samples < wanted && err == nil; film.samples = int(tracing.End) {
		tracing.First, tracing.End = int32(film.samples), int32(min(film.samples+samplesInALaunch, wanted))
		err = film.timing(stream, int(tracing.End-tracing.First), func() error {
			return launch(stream, core.Over(frame.Area.Dx(), frame.Area.Dy()).Block(kernel.BlockWidth, light.TraceHeight),
				now.rays, tracing, m.media.table, int32(len(members)), film.sums, film.glassSums,
				fragments.Heads, fragments.Nodes, fragments.surfaces(frame), backdrop.Picture, backdrop.Depths, to.Ends)
		})
	}
	if now.rays.Blend = to.blend(); err != nil {
		film.samples = 0
		return 0, err
	}
	return film.samples, light.Develop(stream, pixelGrid(frame), now.rays, film.sums, film.glassSums, now.tracing.Width, int32(film.samples), t.Exposure, to.Picture)
}
