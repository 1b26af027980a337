package embedded

import (
	"image/color"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-gl/gl/v4.3-core/gl"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/remotetest"
)

// signboard is a served program that fills the picture with a level of red, which each update takes up.
type signboard struct {
	url                  string
	level, draws, unseen atomic.Int32 // the last counts updates
}

// serveSignboard runs it until use returns on another goroutine.
func serveSignboard(t *testing.T, use func(*signboard)) {
	var link strings.Builder
	v, s := devicetest.Must(openViewer(Options{Serve: ":0", Width: 16, Height: 16, Links: &link, Notices: io.Discard})), new(signboard)
	defer v.Close()
	var level int32
	v.AddGeometry(box, func(*Frame) error {
		s.draws.Add(1)
		gl.ClearBufferfv(gl.COLOR, 0, &(&[4]float32{float32(level) / 255, 0, 0, 1})[0])
		return nil
	})
	var user sync.WaitGroup
	defer user.Wait()
	check(t, v.Run(func(f *Frame) error {
		if f.Index == 0 {
			s.url = strings.TrimSpace(link.String())
			user.Go(func() { defer v.Stop(); use(s) })
		}
		if f.Unseen {
			s.unseen.Add(1)
		} else {
			level = s.level.Load()
		}
		return nil
	}))
}

func TestNothingIsDrawnThatNobodySees(t *testing.T) {
	eachDevice(t, func(t *testing.T) {
		serveSignboard(t, func(s *signboard) {
			// away lets the program run unseen, and changes its data meanwhile.
			away := func(why string, level int32) {
				goOn := func() {
					before := s.unseen.Load()
					livetest.Eventually(t, "updates "+why, func() bool { return s.unseen.Load() > before+10 })
				}
				goOn()
				draws := s.draws.Load()
				s.level.Store(level)
				if goOn(); s.draws.Load() != draws {
					t.Errorf("%d frames were drawn %s", s.draws.Load()-draws, why)
				}
			}
			// follow checks a page's pictures, after so many, up to a lossless one.
			follow := func(page *remotetest.Client, after int, want uint8) (last remotetest.Picture) {
				return devicetest.Must(page.Picture(func(p remotetest.Picture) bool {
					if p.Number <= after {
						return false
					}
					got := devicetest.Must(p.Decode()).RGBAAt(8, 8)
					if p.Number > after+2 || max(got.R, want)-min(got.R, want) > 8 || p.Lossless && got != (color.RGBA{want, 0, 0, 255}) {
						t.Errorf("picture %d after %d is %v, want a red of %d from the first on", p.Number, after, got, want)
					}
					return p.Lossless
				}))
			}
			away("before any page", 60)
			page := devicetest.Must(remotetest.Dial(s.url))
			last := follow(page, 0, 60)

			devicetest.Must(page.Send(map[string]any{"type": "visibility", "hidden": true}))
			away("for a hidden page", 120)
			other := devicetest.Must(remotetest.Dial(s.url))
			follow(other, 0, 120)
			other.Close()
			away("after the other page left", 180)
			devicetest.Must(page.Send(map[string]any{"type": "visibility", "hidden": false}))
			follow(page, last.Number, 180)
			page.Close()
		})
	})
}

func TestATimelineWaitsForAPage(t *testing.T) {
	v := devicetest.Must(openViewer(Options{Serve: ":0", Width: 16, Height: 16, Links: io.Discard, Notices: io.Discard}))
	defer v.Close()
	loads := 0
	check(t, v.SetTimeline(Timeline{Frames: 100, Rate: 1000, Show: func(int) error { loads++; return nil }}))
	v.AddGeometry(box, func(*Frame) error { time.AfterFunc(100*time.Millisecond, v.Stop); return nil })
	if check(t, v.Run(nil)); loads > 1 || !v.control.Playing() {
		t.Errorf("%d frames were loaded for nobody, and playing is %v", loads, v.control.Playing())
	}
}
