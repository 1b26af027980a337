package embedded

import (
	"errors"
	"fmt"
	"time"

	"github.com/go-cugl/cugl/render/event"
	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
	"github.com/go-cugl/cugl/viewer/internal/remote"
)

// panelWait spares most frames of a moving picture the cost of describing it.
const panelWait, plotsWait = time.Second / 30, time.Second / 10

// server is the viewer's side of the page. A nil one does nothing.
type server struct {
	*Viewer
	remote *remote.Server
	feed   *remote.Feed

	pointer pagePointer
	told    struct { // what the pages have been
		control.Revisions
		title  string
		layers []scene.Layer
	}
	nextPanel, nextPlots, nextHistograms time.Time
}

// pagePointer is the last event of a mouse or a finger, and the page that it came from.
type pagePointer struct {
	page int
	event.Event
}

// CheckAddress says what is wrong with the form of an address for [Options.Serve]. It opens no port.
func CheckAddress(address string) error {
	_, _, err := remote.ParseAddress(address)
	return err
}

// listen comes before OpenGL and the device, which are slow to open.
func listen(v *Viewer) (*server, error) {
	if v.opts.Serve == "" {
		return nil, nil
	}
	r, err := remote.Listen(v.opts.Serve)
	if err != nil {
		return nil, fmt.Errorf("viewer: %w", err)
	}
	return &server{Viewer: v, remote: r}, nil
}

func (s *server) attach() (err error) {
	if s != nil {
		s.remote.OnWork(s.surface.Wake)
		s.feed, err = remote.NewFeed(s.remote, s.context, s.stream)
	}
	return err
}

// forget has the pages told everything again.
func (s *server) forget() {
	if s != nil {
		*s = server{Viewer: s.Viewer, remote: s.remote, feed: s.feed}
	}
}

func (s *server) announce() (err error) {
	if s != nil {
		_, err = fmt.Fprintln(s.opts.Links, s.remote.URL())
	}
	return err
}

func (s *server) receive() {
	if s == nil {
		return
	}
	s.remote.Receive(s.obey)
	if last := s.pointer; last.page != 0 && !s.remote.Has(last.page) { // a page that is gone releases no button
		s.pointer = pagePointer{}
		s.point(&event.Event{Kind: event.Leave, X: last.X, Y: last.Y})
		s.mouse.forget()
	}
}

func (s *server) capture() error {
	if s == nil {
		return nil
	}
	s.control.PanelChanged() // drawing fits ranges and the camera
	s.feed.Draft = s.tracing.unfinished
	return s.feed.Capture(s.frame.Width, s.frame.Height)
}

func (s *server) patience() time.Duration {
	wait := idleWait
	if s == nil || s.remote.Watchers() == 0 {
		return wait
	}
	if s.told.Panel != s.control.Revisions().Panel {
		wait = time.Until(s.nextPanel)
	}
	if s.told.Plots != s.control.Revisions().Plots {
		wait = min(wait, time.Until(s.nextPlots))
	}
	if s.told.Data != s.control.Revisions().Data {
		wait = min(wait, time.Until(s.nextHistograms))
	}
	return wait
}

// send puts the picture first, since someone may be waiting for it.
func (s *server) send() error {
	if s == nil {
		return nil
	}
	if err := s.feed.Flush(); err != nil || s.remote.Watchers() == 0 {
		return err
	}
	if s.told.Panel != s.control.Revisions().Panel && !time.Now().Before(s.nextPanel) {
		// What JSON cannot hold, such as a NaN in the camera, is no reason to end the program.
		if err := s.publishPanel(); err != nil && err.Error() != s.hud.notice {
			s.notify(err.Error())
		}
		s.told.Panel, s.nextPanel = s.control.Revisions().Panel, time.Now().Add(panelWait)
	}
	if s.told.Plots != s.control.Revisions().Plots && !time.Now().Before(s.nextPlots) {
		s.told.Plots, s.nextPlots = s.control.Revisions().Plots, time.Now().Add(plotsWait)
		if err := s.remote.Publish("plots", s.control.Charts()); err != nil {
			return err
		}
	}
	if s.told.Data != s.control.Revisions().Data && !time.Now().Before(s.nextHistograms) {
		return s.publishHistograms()
	}
	return nil
}

func (s *server) close() (err error) {
	if s == nil {
		return nil
	}
	if s.feed != nil {
		err = s.feed.Close()
	}
	return errors.Join(err, s.remote.Close())
}
