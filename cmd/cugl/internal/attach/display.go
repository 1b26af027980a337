// Package attach shows the frames that another program publishes as a scene's layers, and its controls
// in a viewer. A [Plan] says what the pieces of one step make together, and a [Display] makes it.
package attach

import (
	"errors"
	"slices"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/internal/subscribe"
	"github.com/go-cugl/cugl/internal/wire"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer"
)

// maxMissing is how many arrays keep their layers while frames lack them.
const maxMissing = 32

// Display keeps one layer for each name, for as long as its array keeps its kind.
// While frames lack the array, the layer is empty.
type Display struct {
	// Labels, if true, makes label maps of the volumes that hold integers, or of every
	// volume until a frame has one that does. If false, it shows label maps as numbers.
	Labels      *bool
	hadIntegers bool
	// Spread, if set, shows the frames that it has given.
	Spread *Spread

	viewer *viewer.Viewer
	reader reader
	arrays []*array

	step step
	plan Plan

	frames    int // shown so far
	changedIn int // the number of the last frame that resized or moved anything
}

// Change is what a frame did besides replacing values.
type Change struct {
	Added    []scene.Layer // those that have only the program's style
	Deep     bool          // one of those does not lie in a plane across z
	Resized  bool          // a layer came, or has another size or place
	Moved    bool          // vertices have new bounds
	Refitted bool          // those or any values have outgrown their fit
	// Skipped says which arrays or styles are not shown, and why, each on a line.
	Skipped error
}

// step is a frame from each piece.
type step struct {
	frames   []*subscribe.Frame
	messages []*wire.Message
}

// set puts the frames in an order that does not depend on which piece started first.
func (s *step) set(frames []*subscribe.Frame) {
	s.frames, s.messages = append(s.frames[:0], frames...), s.messages[:0]
	slices.SortFunc(s.frames, func(a, b *subscribe.Frame) int { return comparePieces(&a.Piece, &b.Piece) })
	for _, f := range s.frames {
		s.messages = append(s.messages, &f.Message)
	}
}

func (s *step) Source(p *Part) (core.Region, uint64) {
	f := s.frames[p.Piece]
	return f.Source(&f.All[p.Array])
}

// NewDisplay fits automatic ranges again as the data outgrows them.
func NewDisplay(v *viewer.Viewer) (*Display, error) {
	d := &Display{viewer: v}
	if err := d.reader.open(v.Stream()); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close leaves the layers in the scene.
func (d *Display) Close() error { return d.reader.close() }

// Show queues copying a frame, or one from each piece, into the layers. With [ErrMisfit] they stay as they were.
func (d *Display) Show(frames ...*subscribe.Frame) (Change, error) {
	d.step.set(frames)
	if err := d.plan.Read(d.step.messages); err != nil {
		return Change{}, err
	} else if d.Spread != nil && d.Spread.adopt(d.step.frames) {
		return d.showPlan(d.Spread)
	}
	return d.showPlan(&d.step)
}

func (d *Display) showPlan(from Memory) (c Change, err error) {
	plan := &d.plan
	d.frames++
	// Their memory goes first, since the others may need it.
	for _, a := range d.arrays {
		if !slices.ContainsFunc(plan.Layers, func(l Layer) bool { return l.identity() == a.identity }) {
			if err := a.clear(); err != nil {
				return c, err
			}
		}
	}
	d.hadIntegers = d.hadIntegers || slices.ContainsFunc(plan.Layers, func(l Layer) bool {
		return l.Kind == wire.Labels || l.Kind == wire.Volume && l.Parts[0].holdsIntegers()
	})
	for i := range plan.Layers {
		l := &plan.Layers[i]
		if err = d.show(d.named(l.identity()), from, l, &c); errors.Is(err, cudamem.ErrContextLost) {
			return c, err
		}
		plan.skip(&l.stated.Name, err)
	}
	// A style may name any layer of the frame.
	for i := range plan.Layers {
		l := &plan.Layers[i]
		if a := d.named(l.identity()); a.shownIn == d.frames {
			if err := d.dress(a, l); l.Channel == 0 { // the others have the same style
				plan.skip(&l.stated.Name, err)
			}
		}
	}
	if c.Skipped = plan.Skipped; c.Resized || c.Moved {
		d.changedIn = d.frames
	}
	return c, d.sweep()
}

// sweep empties the layers of arrays that could not be shown. It closes those that
// never were, and those that have been missing longest if there are too many.
func (d *Display) sweep() (err error) {
	missing := 0
	for _, a := range d.arrays {
		if a.shownIn < d.frames {
			missing, err = missing+1, errors.Join(err, a.clear())
		}
	}
	for ; missing > 0; missing-- {
		oldest := slices.MinFunc(d.arrays, func(a, b *array) int { return a.shownIn - b.shownIn })
		if oldest.shownIn > 0 && missing <= maxMissing {
			break
		}
		if oldest.layer != nil {
			err = errors.Join(err, oldest.layer.Close())
		}
		d.arrays = slices.DeleteFunc(d.arrays, func(a *array) bool { return a == oldest })
	}
	return err
}

func (d *Display) named(id identity) *array {
	i := slices.IndexFunc(d.arrays, func(a *array) bool { return a.identity == id })
	if i < 0 {
		i, d.arrays = len(d.arrays), append(d.arrays, &array{identity: id})
	}
	return d.arrays[i]
}

func (d *Display) isLabelMap(l *Layer) bool {
	if l.Kind == wire.Labels {
		return d.Labels == nil || *d.Labels
	}
	return l.Kind == wire.Volume && d.Labels != nil && *d.Labels && (!d.hadIntegers || l.Parts[0].holdsIntegers())
}

func (d *Display) show(a *array, from Memory, l *Layer, c *Change) (err error) {
	s := shapeOf(l, d.isLabelMap(l))
	if spread, is := from.(*Spread); is {
		s.split = stays(a, l)
		if err := spread.admit(l, s.split); err != nil {
			return err
		}
	}
	same := s == a.shape && a.holds(from, l)
	if a.layer == nil || a.kind != s.kind || a.labels != s.labels {
		err, c.Resized = a.replace(d.viewer.Scene(), &s, l.count(l.Kind)), true
	} else {
		c.Resized = c.Resized || !a.fills(&s)
		err = a.reshape(&s)
	}
	if err == nil && !same {
		err = d.load(a, from, l, c)
	}
	if err != nil {
		return err
	}
	if a.shownIn == 0 {
		c.Added, c.Deep = append(c.Added, a.layer), c.Deep || !l.isFlat()
	}
	// A camera that was fitted while the array was missing has no room for it.
	a.shownIn, c.Resized = d.frames, c.Resized || a.shownIn < d.changedIn
	return nil
}

// load fills a layer that has the plan's shape.
func (d *Display) load(a *array, from Memory, l *Layer, c *Change) (err error) {
	if spread, is := from.(*Spread); a.split {
		err = spread.announce(l)
	} else if is {
		err = spread.bring()
	}
	if err == nil {
		err = d.refit(a, from, l, c)
	}
	if err == nil && a.split {
		err = d.Spread.fill(a, l)
	} else if err == nil {
		err = d.reader.fill(a, from, l)
	}
	a.held = a.held[:0]
	for i := 0; i < len(l.Parts) && err == nil; i++ {
		a.held = append(a.held, sourceOf(from, &l.Parts[i]))
	}
	return err
}

func (d *Display) extents(a *array, from Memory, l *Layer) (extents, error) {
	if a.split {
		return d.Spread.extents()
	}
	return d.reader.extents(from, l)
}

// refit has a layer fitted to its next data, if that is due.
func (d *Display) refit(a *array, from Memory, l *Layer, c *Change) error {
	if a.labels {
		a.layer.Refit() // any frame may bring new ids
	}
	if a.labels || len(l.Parts) == 0 || l.Parts[0].isColors() {
		return nil
	}
	loose := 0
	if l.Kind == wire.Points || l.Kind == wire.Glyphs {
		loose = l.count(l.Kind)
	}
	ends, err := d.extents(a, from, l)
	if now := ends.fit(loose); err == nil && now.outgrew(&a.fitted) {
		a.fitted, c.Refitted, c.Moved = now, true, c.Moved || !isGrid(l.Kind)
		a.layer.Refit()
	}
	return err
}
