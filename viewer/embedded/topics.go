package embedded

import (
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/go-cugl/cugl/scene"
	"github.com/go-cugl/cugl/viewer/internal/control"
)

type object = map[string]any

// publishPanel tells the pages all but the histograms. The state goes last, since
// a page takes it for the answer to its messages.
func (s *server) publishPanel() error {
	var err error
	if keys := s.control.Revisions().Keys; s.told.title != s.opts.Title || s.told.Keys != keys {
		s.told.title, s.told.Keys, err = s.opts.Title, keys, s.remote.Publish("catalog", s.catalog())
	}
	if s.hud.notice != "" {
		err = errors.Join(err, s.remote.Publish("notice", object{"text": s.hud.notice, "serial": s.hud.notices}))
	}
	if layers := s.control.Layers(); !slices.Equal(layers, s.told.layers) {
		s.told.layers, err = layers, errors.Join(err, s.remote.Publish("tables", s.control.Tables()))
	}
	err = errors.Join(err, s.remote.Publish("probe", s.hud.value), s.remote.Publish("info", struct {
		control.Panel
		FixedSize bool   `json:"fixedSize"`
		Status    string `json:"status"`
		Alert     bool   `json:"alert"`
		Progress  string `json:"progress"`
	}{s.control.Panel(), s.fixedSize(), s.hud.status, s.hud.alert, s.hud.progress}))
	state, failure := s.control.State()
	if failure != nil {
		return failure
	}
	return errors.Join(err, s.remote.Publish("state", json.RawMessage(state)))
}

func (s *server) catalog() object {
	bound := []string{}
	for _, b := range s.control.Bindings() {
		bound = append(bound, b.Key)
	}
	return object{
		"title": s.opts.Title, "device": s.hud.device, "keys": s.helpRows(), "boundKeys": bound, "flat": s.opts.Flat,
		"presets": scene.PresetNames(), "colormaps": control.Colormaps(), "light": s.control.LightTable(),
	}
}

// publishHistograms tells of the labels too. It takes at most a fiftieth of the time, since it waits for the device.
func (s *server) publishHistograms() error {
	start, histograms := time.Now(), map[int]object{}
	for l := range s.scene.Layers() {
		if volume, ok := l.(*scene.Volume); ok {
			h, err := volume.Histogram(s.stream)
			if err != nil {
				return err
			} else if len(h.Counts) > 0 {
				histograms[l.ID()] = object{"span": h.Span, "counts": h.Counts, "log": h.Log}
			}
		}
	}
	err := s.remote.Publish("labels", s.control.Labels())
	s.told.Data, s.nextHistograms = s.control.Revisions().Data, time.Now().Add(max(time.Second/2, 50*time.Since(start)))
	return errors.Join(err, s.remote.Publish("histograms", histograms))
}
