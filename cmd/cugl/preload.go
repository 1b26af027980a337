package main

import (
	"github.com/go-cugl/cugl/internal/builtin"
	"github.com/go-cugl/cugl/internal/builtin/move"
	"github.com/go-cugl/cugl/internal/core"
	"github.com/go-cugl/cugl/kernels/builtin/gather"
	"github.com/go-cugl/cugl/kernels/builtin/raycast"
	"github.com/go-cugl/cugl/kernels/builtin/voxels"
)

// firstKernels are those that the first picture of a volume of floats launches.
var firstKernels = map[*builtin.Module][]string{
	move.Module:    {"move", "pour"},
	gather.Module:  {"measure_one"},
	voxels.Module:  {"find_extent", "count_values", "sum_roughness"},
	raycast.Module: {"find_ranges", "classify", "spread", "cast_shaded"},
}

// preload has a card's driver compile firstKernels side by side, and does not wait.
func preload(device *core.Device) {
	for module, names := range firstKernels {
		for _, name := range names {
			go func() { _, _ = device.Builtin(module, name) }() // its first launch reports a failure
		}
	}
}
