package embedded

import (
	"fmt"
	"runtime"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/hostmem"
)

// checkRoom comes before OpenGL is loaded, since a driver that runs out of memory may
// crash or blame something else.
func (o *Options) checkRoom() error {
	// Mesa maps LLVM, and llvmpipe starts two threads for each core, up to 32.
	need := 256<<20 + int64(2*min(runtime.NumCPU(), 32))*hostmem.ThreadStack
	if room := hostmem.Addresses(); room.Bytes < need {
		return fmt.Errorf("viewer: %w: OpenGL takes %d MiB to start, with %v", cudamem.ErrOutOfMemory, need>>20, room)
	}
	return checkPictureRoom(o.Supersample*o.Width, o.Supersample*o.Height, 8) // colour and depth
}

func checkPictureRoom(width, height, bytesPerPixel int) error {
	if room, fits := hostmem.Fits(int64(width) * int64(height) * int64(bytesPerPixel)); !fits {
		return fmt.Errorf("viewer: %w: a picture of %dx%d samples, with %v", cudamem.ErrOutOfMemory, width, height, room)
	}
	return nil
}
