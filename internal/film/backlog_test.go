package film

import (
	"context"
	"errors"
	"image"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
)

// slowBacklog is quicker with later frames, by the test's own clock. Storing fails at one frame.
func slowBacklog(length int, stored *[]byte, failAt byte) backlog {
	return backlog{length, func(img *image.NRGBA) ([]byte, error) {
		time.Sleep(time.Duration(100-img.Pix[0]) * time.Second)
		return img.Pix, nil
	}, func(data []byte) error {
		if data[0] == failAt {
			return os.ErrPermission
		}
		*stored = append(*stored, data[0])
		return nil
	}}
}

// countTo writes frames that hold their numbers, and then calls end.
func countTo(count byte, end func(context.Context) error) Source {
	return func(ctx context.Context, write Writer) error {
		for i := range count {
			if err := write(image.NRGBA{Pix: []byte{i}}); err != nil {
				return err
			}
		}
		return end(ctx)
	}
}

func TestBacklogIsBoundedAndKeepsOrder(t *testing.T) {
	for _, length := range []int{0, 1, 4} {
		synctest.Test(t, func(t *testing.T) {
			var stored []byte
			err := slowBacklog(length, &stored, 99).run(t.Context(), func(ctx context.Context, write Writer) error {
				longest := 0
				for i := range 9 {
					devicetest.Check(t, write(image.NRGBA{Pix: []byte{byte(i)}}))
					synctest.Wait()
					if longest = max(longest, i+1-len(stored)); i == 0 && longest > 0 {
						t.Error("the first frame was not stored at once")
					}
				}
				if longest != length {
					t.Errorf("%d frames were unfinished, want %d", longest, length)
				}
				return context.Canceled
			})
			if !errors.Is(err, context.Canceled) {
				t.Error(err)
			}
			devicetest.Equal(t, stored, []byte{0, 1, 2, 3, 4, 5, 6, 7, 8})
		})
	}
}

func TestBacklogLeavesNoGapAndEndsItsSource(t *testing.T) {
	for failAt := range byte(9) {
		synctest.Test(t, func(t *testing.T) {
			stored := []byte{}
			err := slowBacklog(4, &stored, failAt).run(t.Context(), countTo(9, func(ctx context.Context) error { <-ctx.Done(); return context.Canceled }))
			if !errors.Is(err, os.ErrPermission) {
				t.Errorf("failing at %d gave %v", failAt, err)
			}
			devicetest.Equal(t, stored, []byte{0, 1, 2, 3, 4, 5, 6, 7, 8}[:failAt])
		})
	}
}
