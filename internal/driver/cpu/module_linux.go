package cpu

// #include "include/cugl_abi.h"
import "C"

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/go-cugl/cugl/internal/dl"
	"github.com/go-cugl/cugl/internal/driver"
)

// KernelTable is the symbol under which a shared object lists its kernels.
const KernelTable = "cugl_kernels"

type module struct {
	kernels *C.cugl_kernel
	library dl.Library
	symbols map[string]int // sizes of variables
}

func (c *Context) LoadModule(image driver.Image) (driver.Module, error) {
	m := &module{kernels: (*C.cugl_kernel)(image.Native)}
	if image.Native == nil {
		if err := m.open(image.Library); err != nil {
			return 0, err
		}
	}
	return driver.Module(register(m)), nil
}

// open loads a private copy, so that each module has variables of its own.
func (m *module) open(path string) error {
	code, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := elf.NewFile(bytes.NewReader(code))
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	m.symbols = map[string]int{}
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_OBJECT && s.Section != elf.SHN_UNDEF && s.Name != KernelTable {
			m.symbols[s.Name] = int(s.Size)
		}
	}

	private, err := os.CreateTemp(filepath.Dir(path), "loading-*.so")
	if err != nil {
		return err
	}
	_, err = private.Write(code)
	if err = errors.Join(err, private.Close()); err == nil {
		m.library, err = dl.Open(private.Name())
	}
	if err = errors.Join(err, os.Remove(private.Name())); err != nil {
		return err
	}
	m.kernels = (*C.cugl_kernel)(m.library.Symbol(KernelTable))
	return nil
}

func (c *Context) UnloadModule(handle driver.Module) error {
	unregister(handle)
	return nil
}

func (c *Context) Function(handle driver.Module, name string) (driver.FunctionInfo, error) {
	k := lookup[*module](handle).kernels
	for ; k.name != nil; k = (*C.cugl_kernel)(unsafe.Add(unsafe.Pointer(k), C.sizeof_cugl_kernel)) {
		if C.GoString(k.name) != name {
			continue
		}
		info := driver.FunctionInfo{Function: driver.Function(unsafe.Pointer(k)), MaxThreads: 1024}
		for _, p := range unsafe.Slice(k.params, k.count) {
			info.Params = append(info.Params, driver.Layout{Size: int(p.size), Align: int(p.align), Class: driver.Class(p.kind)})
		}
		return info, nil
	}
	return driver.FunctionInfo{}, driver.ErrNotFound
}

func (c *Context) Symbol(handle driver.Module, name string) (driver.Ptr, int, error) {
	m := lookup[*module](handle)
	size, found := m.symbols[name]
	if !found {
		return 0, 0, driver.ErrNotFound
	}
	return driver.Ptr(uintptr(m.library.Symbol(name))), size, nil
}
