package headless

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
)

// Device is something that EGL can draw with.
type Device struct {
	CUDA     bool // whether CUDA can see it
	Ordinal  int  // its CUDA ordinal, if so
	Software bool // whether it draws on the CPU

	index  int
	handle uintptr
}

// surfaceless stands for whatever Mesa's surfaceless platform picks.
var surfaceless = Device{index: -1}

// String describes the device for people.
func (d Device) String() string {
	switch {
	case d == surfaceless:
		return "Mesa's surfaceless platform"
	case d.CUDA:
		return fmt.Sprintf("EGL device %d (cuda:%d)", d.index, d.Ordinal)
	case d.Software:
		return fmt.Sprintf("EGL device %d (software)", d.index)
	}
	return fmt.Sprintf("EGL device %d", d.index)
}

// Devices lists EGL's devices without starting any.
func Devices() ([]Device, error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := loadEGL(); err != nil {
		return nil, fmt.Errorf("headless: %w", err)
	}
	return queryDevices(), nil
}

// candidates returns the devices that opts allows, best first. override is the
// value of CUGL_DEVICE, which the CUDA side validates.
func candidates(devices []Device, opts Options, override string) []Device {
	devices = slices.DeleteFunc(slices.Clone(devices), func(d Device) bool {
		return opts.CUDA && (!d.CUDA || d.Ordinal != opts.Ordinal) || opts.Software && !d.Software
	})
	rank := func(d Device) int {
		switch {
		case d.CUDA && override == fmt.Sprintf("cuda:%d", d.Ordinal):
			return 0
		case d.CUDA:
			return 1
		case !d.Software:
			return 2
		}
		return 3
	}
	slices.SortStableFunc(devices, func(a, b Device) int {
		return cmp.Or(rank(a)-rank(b), a.Ordinal-b.Ordinal)
	})
	if !opts.CUDA {
		devices = append(devices, surfaceless)
	}
	return devices
}
