package kernels

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/go-cugl/cugl/cudamem"
	"github.com/go-cugl/cugl/internal/compile"
	"github.com/go-cugl/cugl/internal/core"
)

// Module is the kernels and variables of one source file.
type Module struct {
	name    string
	device  *core.Device
	watcher *watcher // nil unless the source is watched

	mu      sync.Mutex
	loaded  *core.Module
	code    core.Code // what was loaded
	kernels map[string]*Kernel
	used    atomic.Bool // a launch or a Symbol may have touched the loaded variables
}

var errNilModule = fmt.Errorf("kernels: %w: a nil module", cudamem.ErrInvalid)

func newModule(d *cudamem.Device, name string, r request, read compile.Reader) (_ *Module, err error) {
	m := &Module{name: name, device: (*core.Device)(d), kernels: map[string]*Kernel{}}
	if m.code, err = r.readCode(name, read); err == nil {
		m.loaded, err = m.device.LoadCode(m.code)
	}
	if err != nil {
		return nil, m.failed("load", err)
	}
	return m, nil
}

func (m *Module) failed(operation string, err error) error { return failed(operation, m.name, err) }

func failed(operation, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("kernels: %s %s: %w", operation, name, err)
}

// Kernel finds a __global__ function by its C++ name, such as "step",
// "fluid::step" or "reduce<float, 256>". It need not be extern "C". An instance
// of a template that was not compiled with the source is compiled now; see [Instances].
func (m *Module) Kernel(name string) (*Kernel, error) {
	if m == nil {
		return nil, errNilModule
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	found, err := m.loaded.Kernel(name)
	if errors.Is(err, ErrNotFound) {
		found, err = m.instantiate(name, err)
	}
	if err != nil {
		return nil, m.failed(fmt.Sprintf("kernel %q of", name), err)
	}
	k := m.kernels[name]
	if k == nil {
		k = &Kernel{used: &m.used}
		k.current.Store(found)
		m.kernels[name] = k
	}
	return k, nil
}

// swap makes the kernels that users hold run next, or else closes it.
func (m *Module) swap(next *core.Module, code core.Code) error {
	found := map[*Kernel]*core.Kernel{}
	for name, k := range m.kernels {
		var err error
		if found[k], err = next.Kernel(name); err != nil {
			return errors.Join(fmt.Errorf("kernel %q: %w", name, err), next.Close())
		}
	}
	m.used.Store(false)
	for k, replacement := range found {
		k.current.Store(replacement)
	}
	previous := m.loaded
	m.loaded, m.code = next, code
	return previous.Close()
}

// Symbol is a __device__ or __constant__ variable as memory: copy to it and
// from it, and ask its Len and Pointer. It lasts until the module is closed or
// reloaded.
func Symbol[T any](m *Module, name string) (cudamem.View[T], error) {
	if m == nil {
		return cudamem.View[T](core.Failed(errNilModule)), errNilModule
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.used.Store(true)
	r, err := m.loaded.Symbol(name, core.ElementFor[T]())
	if err != nil {
		err = m.failed(fmt.Sprintf("symbol %q of", name), err)
		r = core.Failed(err)
	}
	return cudamem.View[T](r), err
}

// Close waits for queued work and unloads the module.
func (m *Module) Close() error {
	if m == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	err := m.watcher.close()
	m.watcher = nil
	return m.failed("close", errors.Join(err, m.loaded.Close()))
}

// Kernel is a function that runs on the device.
type Kernel struct {
	current atomic.Pointer[core.Kernel]
	used    *atomic.Bool // its module's
}

// Launch queues the kernel. Each argument must suit its parameter:
//
//	T*                    [cudamem.Memory] of T, or nil
//	cudaSurfaceObject_t   a whole array
//	cudaTextureObject_t   a [cudamem.Sampler]
//	int, unsigned, float  int32, uint32, float32; not int or float64
//	float3 and the like   [3]float32, or any type with that layout
//	a struct              a Go struct of the same size and layout
func (k *Kernel) Launch(s *cudamem.Stream, grid Grid, args ...any) error {
	if k == nil || k.current.Load() == nil {
		return fmt.Errorf("kernels: launch: %w: a kernel that Module.Kernel did not give", cudamem.ErrInvalid)
	}
	for {
		current := k.current.Load()
		err := current.Launch((*core.Stream)(s), core.Grid(grid), args...)
		if err == nil {
			if !k.used.Load() {
				k.used.Store(true)
			}
			return nil
		}
		// A reload on another goroutine may have closed that version meanwhile.
		if k.current.Load() == current || !errors.Is(err, core.ErrClosed) {
			return fmt.Errorf("kernels: %w", err)
		}
	}
}
