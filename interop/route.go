package interop

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/driver/cuda"
	"github.com/go-cugl/cugl/internal/glctx"
)

// Route is how data gets between the device and OpenGL.
type Route string

const (
	// ZeroCopy lets kernels work in OpenGL's own memory.
	ZeroCopy Route = "zero-copy"
	// Staged gives kernels a twin on the device, and copies through the host.
	Staged Route = "staged"
)

// GLDevices lists the cards that run the current OpenGL context, by the IDs
// that [cudamem.Options] takes. It is an error if CUDA knows none of them.
func GLDevices() ([]string, error) {
	gl, err := glctx.Current()
	if err != nil {
		return nil, failed("list OpenGL's devices", err)
	}
	ordinals, err := cuda.GLDevices()
	if err != nil {
		return nil, failed("list OpenGL's devices", fmt.Errorf("OpenGL runs on %s: %w", gl.Renderer, err))
	}
	ids := make([]string, len(ordinals))
	for i, ordinal := range ordinals {
		ids[i] = fmt.Sprint("cuda:", ordinal)
	}
	return ids, nil
}

// wantedRoute is empty if either route will do.
func wantedRoute(route Route) (wanted Route, origin string, err error) {
	origin = fmt.Sprintf("route %q", route)
	if route == "" {
		route = Route(os.Getenv("CUGL_ROUTE"))
		origin = fmt.Sprintf("CUGL_ROUTE=%q", route)
	}
	wanted = Route(strings.ToLower(strings.TrimSpace(string(route))))
	if wanted != "" && wanted != ZeroCopy && wanted != Staged {
		return "", "", fmt.Errorf("%w: %s is not zero-copy or staged", cudamem.ErrInvalid, origin)
	}
	return wanted, origin, nil
}

func (c *Context) findRoute(wanted Route, origin string) error {
	c.route, c.reason = Staged, origin+" was asked for"
	if wanted == Staged {
		return nil
	}
	switch obstacle := c.tryZeroCopy(); {
	case obstacle == nil:
		c.route, c.reason = ZeroCopy, "CUDA and OpenGL run on the same card"
		c.graphics = c.device.Driver().Graphics()
		c.gl.OnForget(c, c.letGo)
		if c.gl.Has("GL_EXT_memory_object_fd") {
			c.share = (*sharedBuffer).allocate
		}
	case wanted == ZeroCopy:
		return fmt.Errorf("%w: %s, but %w", ErrRoute, origin, obstacle)
	default:
		c.reason = obstacle.Error()
	}
	return nil
}

// tryZeroCopy registers and maps a real buffer, and says what stood in the way.
func (c *Context) tryZeroCopy() error {
	graphics, p := c.device.Driver().Graphics(), c.device.Properties()
	if graphics == nil {
		return fmt.Errorf("kernels run on the CPU: %s", c.device.Reason())
	}
	// Between two NVIDIA cards registration succeeds, and the driver copies. If
	// CUDA cannot list OpenGL's cards, the trial says why.
	if p.CUDA {
		ordinals, _ := cuda.GLDevices()
		if !strings.Contains(c.gl.Vendor, "NVIDIA") || len(ordinals) > 0 && !slices.Contains(ordinals, p.Ordinal) {
			return fmt.Errorf("OpenGL runs on %s, not on CUDA device %d (%s); `cugl doctor` says how to move it", c.gl.Renderer, p.Ordinal, p.Name)
		}
	}
	name := genBuffer()
	defer deleteBuffer(name)
	c.allocateBuffer(name, 16)
	err := c.device.Use(func(d driver.Context) error {
		handle, err := graphics.RegisterBuffer(name, driver.ReadWrite)
		if err != nil {
			return err
		}
		batch := []driver.Resource{handle}
		if err = graphics.Map(0, batch); err == nil {
			err = unmap(d, 0, batch)
		}
		return errors.Join(err, graphics.Unregister(handle))
	})
	if err != nil {
		return fmt.Errorf("a trial registration failed, as it does in a process that has used both EGL and GLX with CUDA: %w", err)
	}
	return nil
}
