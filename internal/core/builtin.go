package core

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/go-cugl/cugl/internal/builtin"
	"github.com/go-cugl/cugl/internal/compile"
	"github.com/go-cugl/cugl/internal/driver"
)

// LaunchDeclared is for generated launchers. Each of args points to a Region
// for a pointer or a surface, to a Sampler for a texture, or else to the value.
func (s *Stream) LaunchDeclared(b *builtin.Kernel, g Grid, args ...unsafe.Pointer) error {
	k, err := s.Device().declaredKernel(b)
	if err != nil {
		return fmt.Errorf("launch %q: %w", b.Name, err)
	}
	return k.explain(k.launch(s, g, len(args), func(i int, slot []byte) error { return s.packDeclared(slot, &k.params[i], args[i]) }))
}

func (s *Stream) packDeclared(slot []byte, p *parameter, arg unsafe.Pointer) (err error) {
	var handle uint64
	switch p.role {
	case pointer, surface:
		if r := (*Region)(arg); !p.optional || *r != (Region{}) {
			handle, err = s.memoryArgument(p, *r)
		}
	case texture:
		if t := (*Sampler)(arg); !p.optional || *t != (Sampler{}) {
			handle, err = s.samplerArgument(*t)
		}
	default:
		copy(slot, unsafe.Slice((*byte)(arg), len(slot)))
		return nil
	}
	binary.LittleEndian.PutUint64(slot, handle)
	return err
}

// declaredKernel takes no lock once the kernel is loaded.
func (d *Device) declaredKernel(b *builtin.Kernel) (*Kernel, error) {
	if d.root() == nil {
		return nil, errUnset
	}
	if known := d.declared.Load(); known != nil && b.Index < len(*known) && (*known)[b.Index] != nil {
		return (*known)[b.Index], nil
	}
	k, err := d.loadDeclared(b)
	if err != nil {
		return nil, err
	}
	d.loading.Lock()
	defer d.loading.Unlock()
	var known []*Kernel
	if p := d.declared.Load(); p != nil {
		known = *p
	}
	grown := make([]*Kernel, max(len(known), b.Index+1))
	copy(grown, known)
	grown[b.Index] = k
	d.declared.Store(&grown)
	return k, nil
}

// loadDeclared gives a compiled kernel the parameters that its launcher was generated for.
func (d *Device) loadDeclared(b *builtin.Kernel) (*Kernel, error) {
	compiled, err := d.Builtin(b.Module, b.Name)
	if err != nil {
		return nil, err
	}
	k := *compiled
	k.params = nil
	for i, p := range b.Params {
		if len(compiled.params) != len(b.Params) || compiled.params[i].Size != p.Size {
			return nil, fmt.Errorf("%w: its launcher does not suit (%s); run make ptx", compile.ErrStale, declare(compiled.params))
		}
		k.params = append(k.params, describeParameter(compile.Param{Name: p.Name, Type: p.Type, Layout: compiled.params[i].Layout}))
		k.params[i].optional = p.Optional
	}
	return &k, nil
}

// Builtin loads one of cugl's own kernels, once for each device. A card compiles
// only that kernel, unless its driver refuses PTX.
func (d *Device) Builtin(b *builtin.Module, name string) (*Kernel, error) {
	if d.root() == nil {
		return nil, errUnset
	}
	m, err := d.loadOnce(builtinPart{b, name}, func() (*Module, error) {
		if d.properties.CUDA {
			cut, err := b.Cut(name)
			if err != nil {
				return nil, err
			}
			if m, err := d.LoadCode(Code{Compiled: cut}); !errors.Is(err, driver.ErrCodeRefused) {
				return m, err
			}
		}
		return d.loadOnce(builtinPart{module: b}, func() (*Module, error) { return d.loadWhole(b) })
	})
	if err != nil {
		return nil, err
	}
	return m.Kernel(name)
}

func (d *Device) loadWhole(b *builtin.Module) (*Module, error) {
	a, err := b.Parsed()
	if err != nil {
		return nil, err
	}
	if d.properties.CUDA {
		return d.LoadCode(ArtefactCode(a))
	}
	signatures := make([]compile.Signature, len(a.Kernels))
	for i, k := range a.Kernels {
		k.Entry, k.Params = k.Name, slices.Clone(k.Params) // Kernel writes this device's layouts there
		signatures[i] = k
	}
	return d.load(driver.Image{Native: b.Native}, signatures)
}

// builtinPart is one kernel of a module, or with no name all of it.
type builtinPart struct {
	module *builtin.Module
	name   string
}

// loadedModule has a lock of its own, so that one that is slow to compile holds up no other.
type loadedModule struct {
	sync.Mutex
	module *Module
}

// loadOnce tries again after a failure.
func (d *Device) loadOnce(part builtinPart, load func() (*Module, error)) (_ *Module, err error) {
	entry, _ := d.builtins.LoadOrStore(part, new(loadedModule))
	loaded := entry.(*loadedModule)
	loaded.Lock()
	defer loaded.Unlock()
	if loaded.module == nil {
		loaded.module, err = load()
	}
	return loaded.module, err
}
