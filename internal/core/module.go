package core

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-cugl/cugl/internal/compile"
	"github.com/go-cugl/cugl/internal/driver"
	"github.com/go-cugl/cugl/internal/zero"
)

// Module is loaded code.
type Module struct {
	life       *life
	handle     driver.Module
	signatures []compile.Signature

	mu      sync.Mutex
	kernels map[string]*Kernel
}

// load loads code whose kernels have the given signatures. For the CPU device
// they need no layouts.
func (d *Device) load(image driver.Image, signatures []compile.Signature) (m *Module, err error) {
	m = &Module{signatures: signatures, kernels: map[string]*Kernel{}}
	m.life, err = d.root().spawn("module", func() (func() error, error) {
		m.handle, err = d.context.LoadModule(image)
		return d.afterWork(func() error { return d.context.UnloadModule(m.handle) }), err
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Module) Close() error { return zero.IfNil(m).life.close() }

// Names lists the kernels in order.
func (m *Module) Names() []string {
	names := make([]string, len(m.signatures))
	for i, k := range m.signatures {
		names[i] = k.Listed()
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (m *Module) find(name string) (compile.Signature, error) {
	found := compile.Find(m.signatures, name)
	switch len(found) {
	case 0:
		return compile.Signature{}, fmt.Errorf("%w; the module has [%s]", driver.ErrNotFound, strings.Join(m.Names(), " "))
	case 1:
		return found[0], nil
	}
	var names []string
	for i, k := range found {
		names = append(names, k.FullName())
		if k.FullName() == found[(i+1)%len(found)].FullName() { // an overload
			names[i] = k.Entry
		}
	}
	return compile.Signature{}, fmt.Errorf("%w: several kernels have that name; ask for one of [%s]", driver.ErrInvalid, strings.Join(names, " "))
}

// Kernel finds a kernel by name.
func (m *Module) Kernel(name string) (*Kernel, error) {
	if err := zero.IfNil(m).life.acquire(); err != nil {
		return nil, err
	}
	defer m.life.done()
	m.mu.Lock()
	defer m.mu.Unlock()
	if k := m.kernels[name]; k != nil {
		return k, nil
	}
	signature, err := m.find(name)
	if err != nil {
		return nil, err
	}
	d := m.life.device
	info, err := d.context.Function(m.handle, signature.Entry)
	if err != nil {
		return nil, d.Explain(err)
	}
	if !d.properties.CUDA {
		if len(info.Params) != len(signature.Params) {
			signature.Params = make([]compile.Param, len(info.Params))
		}
		for i, layout := range info.Params {
			signature.Params[i].Layout = layout
		}
	}
	k := &Kernel{module: m, name: name, info: info}
	for _, p := range signature.Params {
		offset := (k.paramBytes + p.Align - 1) / max(p.Align, 1) * p.Align
		k.params, k.offsets = append(k.params, describeParameter(p)), append(k.offsets, uint16(offset))
		k.paramBytes = offset + p.Size
	}
	if k.paramBytes > driver.MaxParams {
		return nil, fmt.Errorf("%w: its parameters take %d bytes, and the limit is %d", driver.ErrUnsupported, k.paramBytes, driver.MaxParams)
	}
	m.kernels[name] = k
	return k, nil
}

// Symbol is a __device__ or __constant__ variable, seen as elements.
func (m *Module) Symbol(name string, e *Element) (Region, error) {
	if e.Err != nil {
		return Region{}, e.Err
	}
	if err := zero.IfNil(m).life.acquire(); err != nil {
		return Region{}, err
	}
	defer m.life.done()
	p, size, err := m.life.device.context.Symbol(m.handle, name)
	if errors.Is(err, driver.ErrNotFound) {
		err = fmt.Errorf("%w; a symbol is a __device__ or __constant__ variable outside any namespace", driver.ErrNotFound)
	}
	if err != nil {
		return Region{}, m.life.device.Explain(err)
	}
	r := Owned{m.life}.Memory(ElementFor[byte](), p, size).Reinterpret(e)
	return r, r.err
}
