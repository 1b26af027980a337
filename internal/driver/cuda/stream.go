package cuda

import (
	"errors"
	"time"

	"github.com/go-cugl/cugl/internal/dl"
	"github.com/go-cugl/cugl/internal/driver"
)

var (
	cuStreamCreate      = export("cuStreamCreate")
	cuStreamGetCtx      = export("cuStreamGetCtx")
	cuStreamSynchronize = export("cuStreamSynchronize")
	cuStreamWaitEvent   = export("cuStreamWaitEvent")
	cuStreamDestroy     = export("cuStreamDestroy_v2")
	cuEventCreate       = export("cuEventCreate")
	cuEventRecord       = export("cuEventRecord")
	cuEventQuery        = export("cuEventQuery")
	cuEventSynchronize  = export("cuEventSynchronize")
	cuEventElapsedTime  = export("cuEventElapsedTime")
	cuEventDestroy      = export("cuEventDestroy_v2")
)

func (c *Context) CreateStream() (driver.Stream, error) {
	const nonBlocking = 1
	return create[driver.Stream](c, cuStreamCreate, dl.Int(nonBlocking))
}

func (c *Context) StreamOwner(s driver.Stream) (owner uintptr, err error) {
	err = c.call(cuStreamGetCtx, dl.Int(s), dl.Ref(&owner))
	return owner, err
}

func (c *Context) SyncStream(s driver.Stream) error    { return c.call(cuStreamSynchronize, dl.Int(s)) }
func (c *Context) DestroyStream(s driver.Stream) error { return c.call(cuStreamDestroy, dl.Int(s)) }

func (c *Context) CreateEvent(timing bool) (driver.Event, error) {
	flags := 2 // CU_EVENT_DISABLE_TIMING
	if timing {
		flags = 0
	}
	return create[driver.Event](c, cuEventCreate, dl.Int(flags))
}

func (c *Context) Record(e driver.Event, s driver.Stream) error {
	return c.call(cuEventRecord, dl.Int(e), dl.Int(s))
}

func (c *Context) WaitEvent(s driver.Stream, e driver.Event) error {
	return c.call(cuStreamWaitEvent, dl.Int(s), dl.Int(e), dl.Int(0))
}

func (c *Context) EventDone(e driver.Event) (bool, error) {
	err := c.call(cuEventQuery, dl.Int(e))
	if errors.Is(err, errNotReady) {
		return false, nil
	}
	return err == nil, err
}

func (c *Context) SyncEvent(e driver.Event) error    { return c.call(cuEventSynchronize, dl.Int(e)) }
func (c *Context) DestroyEvent(e driver.Event) error { return c.call(cuEventDestroy, dl.Int(e)) }

func (c *Context) Elapsed(from, to driver.Event) (time.Duration, error) {
	ms, err := create[float32](c, cuEventElapsedTime, dl.Int(from), dl.Int(to))
	return time.Duration(float64(ms) * float64(time.Millisecond)), err
}
