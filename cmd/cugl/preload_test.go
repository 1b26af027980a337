package main

import (
	"testing"

	"github.com/go-cugl/cugl/internal/testkit/devicetest"
)

// preload reports nothing, so a kernel that was renamed would only make the first picture slower.
func TestPreloadedKernelsExist(t *testing.T) {
	for module, names := range firstKernels {
		for _, name := range names {
			devicetest.Check(t, devicetest.Err(module.Cut(name)))
		}
	}
}
