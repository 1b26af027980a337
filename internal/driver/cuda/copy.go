package cuda

/*
#cgo noescape cugl_copy
#cgo nocallback cugl_copy
#include <stdint.h>

// CUDA_MEMCPY3D and CUDA_MEMCPY3D_PEER.
typedef struct {
	uint64_t x, y, z, lod, kind, host, device, array, context, pitch, rows;
} cugl_end;
typedef struct {
	cugl_end src, dst;
	uint64_t width, height, depth;
} cugl_box;

// Go pointers enter the descriptor here and are dropped before the return.
static int cugl_copy(uintptr_t copy, uintptr_t wait, uintptr_t stream, cugl_box box, char *dst, char *src) {
	box.dst.host = (uintptr_t)dst;
	box.src.host = (uintptr_t)src;
	int code = ((int (*)(cugl_box *, uintptr_t))copy)(&box, stream);
	return code || !wait ? code : ((int (*)(uintptr_t))wait)(stream);
}
*/
import "C"

import (
	"runtime"

	"github.com/go-cugl/cugl/internal/dl"
	"github.com/go-cugl/cugl/internal/driver"
)

var (
	cuMemcpyAsync       = export("cuMemcpyAsync")
	cuMemcpyPeerAsync   = export("cuMemcpyPeerAsync")
	cuMemcpy3DAsync     = export("cuMemcpy3DAsync_v2")
	cuMemcpy3DPeerAsync = export("cuMemcpy3DPeerAsync")
)

func (c *Context) Copy(s driver.Stream, op driver.Copy) error {
	if op.Dst.Array == 0 && op.Src.Array == 0 && op.Size[1] == 1 && op.Size[2] == 1 {
		return c.copyRun(s, &op)
	}
	box := C.cugl_box{
		src: describeEnd(&op.Src), dst: describeEnd(&op.Dst),
		width: C.uint64_t(op.Size[0]), height: C.uint64_t(op.Size[1]), depth: C.uint64_t(op.Size[2]),
	}
	e := cuMemcpy3DAsync
	if op.Peer {
		e = cuMemcpy3DPeerAsync
		box.src.context, box.dst.context = C.uint64_t(op.Src.Context), C.uint64_t(op.Dst.Context)
	}
	var wait C.uintptr_t
	if op.Wait {
		wait = C.uintptr_t(uintptr(cuStreamSynchronize.address))
	}
	pushed, err := c.enter()
	defer leave(pushed)
	if err != nil {
		return err
	}
	return e.result(int(C.cugl_copy(C.uintptr_t(uintptr(e.address)), wait, C.uintptr_t(s), box,
		(*C.char)(op.Dst.Host), (*C.char)(op.Src.Host))))
}

// copyRun moves one run of linear memory, which unlike a row may pass 2 GiB.
func (c *Context) copyRun(s driver.Stream, op *driver.Copy) error {
	if op.Peer && op.Dst.Host == nil && op.Src.Host == nil {
		return c.call(cuMemcpyPeerAsync, dl.Int(op.Dst.Device), dl.Int(op.Dst.Context),
			dl.Int(op.Src.Device), dl.Int(op.Src.Context), dl.Int(op.Size[0]), dl.Int(s))
	}
	err := c.call(cuMemcpyAsync, address(&op.Dst), address(&op.Src), dl.Int(op.Size[0]), dl.Int(s))
	if err == nil && op.Wait {
		// Go memory that reaches the driver interface is on the heap, which does not move.
		err = c.SyncStream(s)
		runtime.KeepAlive(op)
	}
	return err
}

func address(e *driver.End) dl.Arg {
	if e.Host != nil {
		return dl.Ref((*byte)(e.Host))
	}
	return dl.Int(e.Device)
}

func describeEnd(e *driver.End) C.cugl_end {
	const host, device, array = 1, 2, 3 // CUmemorytype
	if e.Array != 0 {
		return C.cugl_end{
			kind: array, array: C.uint64_t(e.Array),
			x: C.uint64_t(e.At[0]), y: C.uint64_t(e.At[1]), z: C.uint64_t(e.At[2]),
		}
	}
	end := C.cugl_end{kind: host, pitch: C.uint64_t(e.Pitch), rows: C.uint64_t(e.Rows)}
	if e.Host == nil {
		end.kind, end.device = device, C.uint64_t(e.Device)
	}
	return end
}
