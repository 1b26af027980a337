// Package control is a view's state and all that changes it, with no window.
// Keys, the page, flags and the program send a [Controller] the same commands.
// Each is checked whole before anything changes, and the user's can be undone.
package control

import (
	"image/color"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/render"
	"github.com/go-cugl/cugl/scene"
)

// Options are what a controller works on, and how it reports.
type Options struct {
	Scene  *scene.Scene
	Stream *cudamem.Stream
	Flat   bool // the camera cannot turn
	// LateLayers lets a state have layers and controls that are yet to come.
	LateLayers bool
	// Notify says what a command did. Warn says what went wrong where no caller can be told.
	Notify, Warn func(text string)
}

// Picture is the settings that belong to no layer.
type Picture struct {
	Size       [2]int  // which is the window's or the page's to set
	Scale      float32 // of the overlays
	Background color.Color
	Overlays   uint8  // bits, in the order of OverlayNames
	LengthUnit string // in place of the files'
	Panes      Panes
}

// Revisions count changes. Whoever shows something keeps the number that it showed.
type Revisions struct {
	Panel   uint64 // anything that a page's controls show
	Picture uint64 // what is drawn
	Data    uint64 // the layers' values
	Keys    uint64 // the program's
	Plots   uint64 // the points of the program's plots
}

// Controller belongs to its scene's goroutine, and must not be copied once it is in use.
type Controller struct {
	Picture
	// FollowsScreen keeps a state from setting the Scale.
	FollowsScreen bool
	// Live is whether the program has updates, which can be paused.
	Live bool

	opts         Options
	revisions    Revisions
	history      history
	rig          rig
	clock        clock
	flight       flight
	declared     []*Declared
	declarations int
	unclaimed    parameters // that a state gave to controls which are yet to come
	bindings     []Binding
	choice       choice
	waiting      []awaited
	fromFile     map[address]string // the values that saved states gave to fitted properties
}

// New starts with the camera that fits whatever comes first.
func New(opts Options, picture Picture) Controller {
	return Controller{
		Picture: picture, opts: opts, rig: newRig(opts.Flat), fromFile: map[address]string{}, unclaimed: parameters{},
		history: history{originals: map[address]change{}}, choice: choice{unsliced: map[int]scene.Mode{}},
	}
}

// Revisions are the present ones.
func (c *Controller) Revisions() Revisions { return c.revisions }

// Each of these counts a change that no command made, and implies those before it.

func (c *Controller) PanelChanged()   { c.revisions.Panel++ }
func (c *Controller) PictureChanged() { c.revisions.Picture++; c.PanelChanged() }
func (c *Controller) DataChanged()    { c.revisions.Data++; c.PictureChanged() }

// Camera may be changed at any time.
func (c *Controller) Camera() *render.Camera { return &c.rig.camera }

// Follow catches up with the scene before a frame: it styles the layers that a
// state was waiting for, and keeps the camera on them all. It allocates only for the former.
func (c *Controller) Follow(aspect float32) {
	c.dressNewcomers()
	c.rig.follow(c.opts.Scene.Bounds(), aspect)
}
