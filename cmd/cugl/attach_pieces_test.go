package main

import (
	"encoding/json"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/testkit/devicetest"
	"github.com/go-cugl/cugl/internal/testkit/livetest"
	"github.com/go-cugl/cugl/internal/testkit/maintest"
	"github.com/go-cugl/cugl/internal/testkit/remotetest"
	"github.com/go-cugl/cugl/live"
)

func TestAttachDrawsBlocksAsRenderDoesTheWhole(t *testing.T) {
	livetest.PrivateFolder(t)
	voxels := scrambled(9 * 7 * 5)
	file := writeNRRD(t, "dimension: 3\nsizes: 9 7 5", voxels)
	flags := strings.Fields("--size 96x64 --mode composite --slice z=2 --clip x=80% --colormap magma")
	for _, planes := range [][2]int{{2, 5}, {0, 1}, {1, 2}} {
		p := publisher(t, "scan", live.Options{Block: live.Block{Offset: cudamem.Point{Z: planes[0]}, Whole: cudamem.Size{W: 9, H: 7, D: 5}}})
		devicetest.Check(t, p.Publish(nil, box(9, 7, planes[1]-planes[0], voxels[63*planes[0]:63*planes[1]]...)))
	}
	maintest.Each(t, func(t *testing.T, env maintest.Env) {
		want := env.Picture(t, append([]string{"render", file}, flags...)...)
		devicetest.Equal(t, env.With("DISPLAY=").Picture(t, append([]string{"attach", "scan"}, flags...)...).Pix, want.Pix)
	})

	var all []struct {
		Pieces []struct{ Offset, Size []int }
	}
	devicetest.Check(t, json.Unmarshal([]byte(noDisplay.Run(t, "attach", "--json").Stdout), &all))
	devicetest.Equal(t, []string{fmt.Sprint(all)}, []string{"[{[{[0 0 0] [1 7 9]} {[1 0 0] [1 7 9]} {[2 0 0] [3 7 9]}]}]"})
	if list := noDisplay.Run(t, "attach").Stdout; !strings.Contains(list, "the block at (2, 0, 0): (3, 7, 9) of (5, 7, 9)") {
		t.Error(list)
	}
}

// half publishes the left or the right of an image whose colour is the step's.
func half(t *testing.T, side int, wait bool) (*live.Publisher, func(step int) error) {
	p := publisher(t, "sim", live.Options{Wait: wait, Block: live.Block{Offset: cudamem.Point{X: side}, Whole: cudamem.Size{W: 2, H: 2}}})
	return p, func(step int) error {
		return p.PublishFrame(nil, live.Frame{Step: step, Arrays: []live.Array{{Name: "shade", Data: box(1, 2, 0, stepColor(step), stepColor(step))}}})
	}
}

func TestAttachRecordsOneStepFromEveryPiece(t *testing.T) { recordsOneStepFromEveryPiece(t, noDisplay) }

func recordsOneStepFromEveryPiece(t *testing.T, env maintest.Env) {
	for _, wait := range []bool{true, false} {
		livetest.PrivateFolder(t)
		folder, ended := t.TempDir(), make(chan struct{})
		recorded := env.Start(t, "attach", "sim", "--record", filepath.Join(folder, "%d.png"), "--size", "40x40", "--nearest", "--no-overlay", "--frames", "12")
		// One rank is always ahead, as an exchange of ghost cells allows.
		var ranks sync.WaitGroup
		ahead := make(chan struct{}, 2)
		for side := range 2 {
			p, publish := half(t, side, wait)
			ranks.Go(func() {
				defer p.Close()
				for step := 1; (!wait || step <= 9) && publish(step) == nil; step++ {
					give, take := ahead, ahead
					if side == 0 {
						take = nil
					} else {
						give = nil
						time.Sleep(3 * time.Millisecond)
					}
					select {
					case give <- struct{}{}:
					case <-take:
					case <-ended:
						return
					}
				}
			})
		}
		r := recorded()
		close(ended)
		ranks.Wait()
		count := map[bool]int{true: 9, false: 12}[wait]
		if r.Exit != 0 || !strings.Contains(r.Stderr, fmt.Sprintf("recorded %d frames", count)) {
			t.Fatalf("%+v", r)
		}
		for i := range count {
			img := maintest.ReadPNG(t, filepath.Join(folder, fmt.Sprintf("%d.png", i)))
			if left, right := img.RGBAAt(10, 20), img.RGBAAt(30, 20); left != right || left.B != 200 || wait && left != stepColor(i+1) {
				t.Errorf("frame %d has %v beside %v", i, left, right)
			}
		}
	}
}

func TestAttachOutlivesAPiece(t *testing.T) { outlivesAPiece(t, noDisplay) }

func outlivesAPiece(t *testing.T, env maintest.Env) {
	page := attachPageWith(t, env)
	expect := func(status string, step int) {
		t.Helper()
		page.status(false, func(got string) bool {
			return strings.HasPrefix(got, status) && (step == 0 || strings.Contains(got, ":") == strings.Contains(status, ":"))
		})
		devicetest.Must(page.Picture(func(p remotetest.Picture) bool {
			if step == 0 || !p.Lossless {
				return step == 0
			}
			img := devicetest.Must(p.Decode())
			return slices.Equal([]color.RGBA{img.RGBAAt(10, 20), img.RGBAAt(30, 20)}, []color.RGBA{stepColor(step), stepColor(step)})
		}))
	}
	_, left := half(t, 0, false)
	devicetest.Check(t, left(1))
	expect("waiting for sim: the blocks leave a gap of 2 of the 4 cells, as at (0, 0, 1)", 0)
	dying, right := half(t, 1, false)
	devicetest.Check(t, right(1))
	expect("sim, step 1", 1)
	devicetest.Check(t, dying.Close(), left(2))
	expect(fmt.Sprintf("sim, step 1: the block at (0, 0, 1) (process %d): the producer is gone", os.Getpid()), 1)
	_, right = half(t, 1, false)
	devicetest.Check(t, right(2))
	expect("sim, step 2", 2)
}

func TestAttachNamesPiecesThatDoNotFit(t *testing.T) { namesPiecesThatDoNotFit(t, noDisplay) }

func namesPiecesThatDoNotFit(t *testing.T, env maintest.Env) {
	for want, second := range map[string]live.Block{
		"overlap":                         {Offset: cudamem.Point{X: 1}, Whole: cudamem.Size{W: 4, H: 2}},
		"the whole is (1, 2, ":            {Offset: cudamem.Point{X: 2}, Whole: cudamem.Size{W: 9, H: 2}},
		"leave a gap of 4 of the 8 cells": {},
	} {
		livetest.PrivateFolder(t)
		for _, b := range []live.Block{{Whole: cudamem.Size{W: 4, H: 2}}, second} {
			if b != (live.Block{}) {
				devicetest.Check(t, publisher(t, "sim", live.Options{Block: b}).Publish(nil, box(2, 2, 0, 1.0, 2, 3, 4)))
			}
		}
		if r := env.Run(t, "attach", "sim", "-o", filepath.Join(t.TempDir(), "out.png"), "--timeout", "1500ms"); r.Exit != 1 || !strings.Contains(r.Stderr, want) {
			t.Errorf("got %+v, want %q", r, want)
		}
	}
}
