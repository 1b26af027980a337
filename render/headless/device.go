package headless

import (
	"cmp"
	"fmt"
	"slices"
)

// device is something that EGL can draw with.
type device struct {
	cuda     bool // whether CUDA can see it
	ordinal  int  // its CUDA ordinal, if so
	software bool // whether it draws on the CPU

	index  int
	handle uintptr
}

// surfaceless stands for whatever Mesa's surfaceless platform picks.
var surfaceless = device{index: -1}

func (d device) String() string {
	switch {
	case d == surfaceless:
		return "Mesa's surfaceless platform"
	case d.cuda:
		return fmt.Sprintf("EGL device %d (cuda:%d)", d.index, d.ordinal)
	case d.software:
		return fmt.Sprintf("EGL device %d (software)", d.index)
	}
	return fmt.Sprintf("EGL device %d", d.index)
}

// candidates returns the devices that opts allows, best first. override is the
// value of CUGL_DEVICE, which the CUDA side validates.
func candidates(devices []device, opts Options, override string) []device {
	devices = slices.DeleteFunc(slices.Clone(devices), func(d device) bool {
		return opts.CUDA && (!d.cuda || d.ordinal != opts.Ordinal)
	})
	rank := func(d device) int {
		switch {
		case d.cuda && override == fmt.Sprintf("cuda:%d", d.ordinal):
			return 0
		case d.cuda:
			return 1
		case !d.software:
			return 2
		}
		return 3
	}
	slices.SortStableFunc(devices, func(a, b device) int {
		return cmp.Or(rank(a)-rank(b), a.ordinal-b.ordinal)
	})
	if !opts.CUDA {
		devices = append(devices, surfaceless)
	}
	return devices
}
