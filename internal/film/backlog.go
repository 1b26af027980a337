package film

import (
	"cmp"
	"context"
	"image"

	"github.com/go-cugl/cugl/internal/hostmem"
)

const (
	// A few pictures keep all cores busy while one is drawn and another written.
	picturesBehind = 8
	// A video's frame that waits is lost if ffmpeg dies, and ffmpeg takes one at a time anyway.
	videoBehind  = 1
	backlogBytes = 256 << 20
)

// Source draws a film's frames, and ends early if ctx does.
type Source func(ctx context.Context, write Writer) error

// Writer keeps the pixels that it is given.
type Writer func(image.NRGBA) error

// backlog encodes and stores frames while later ones are drawn.
type backlog struct {
	length int                                // of frames that may be unfinished when write returns
	encode func(*image.NRGBA) ([]byte, error) // is called for several at once
	store  func([]byte) error                 // is called in order, and not after a failure
}

// backlogLength is at most longest, and 0 if there is no memory to spare.
func backlogLength(longest, width, height int) int {
	// Go's heap grows to twice what is in use, and a frame may be held with its encoding.
	room := min(hostmem.Free().Bytes/8, backlogBytes)
	return int(min(room/(4*int64(width)*int64(height)), int64(longest)))
}

// run returns when every frame that was written is stored, or one could not be. The
// first frame is stored before its write returns, so a source can tell that the output works.
func (b backlog) run(ctx context.Context, frames Source) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var unfinished []*pendingFrame // oldest first
	var last *pendingFrame
	length := 0
	err := frames(ctx, func(img image.NRGBA) (err error) {
		frame, before := &pendingFrame{done: make(chan struct{})}, last
		go func() {
			defer close(frame.done)
			data, err := b.encode(&img)
			if frame.err = cmp.Or(before.wait(), err); frame.err == nil {
				frame.err = b.store(data)
			}
			if frame.err != nil {
				cancel()
			}
		}()
		if last, unfinished = frame, append(unfinished, frame); len(unfinished) > length {
			err, unfinished = unfinished[0].wait(), unfinished[1:]
		}
		length = b.length
		return err
	})
	return cmp.Or(last.wait(), err)
}

type pendingFrame struct {
	done chan struct{}
	err  error // its own, or that of a frame before it
}

// wait takes nil for no frame.
func (f *pendingFrame) wait() error {
	if f == nil {
		return nil
	}
	<-f.done
	return f.err
}
