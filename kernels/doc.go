// Package kernels loads, compiles and launches CUDA kernels, on a card or on
// the CPU device from the same source. It links no OpenGL, and may be used
// from any goroutine.
//
// A launch is checked against the kernel's signature and allocates nothing.
// To ship a kernel to machines with no CUDA toolkit, build its PTX ahead of time:
//
//	//go:generate go run github.com/go-cugl/cugl/cmd/cuglgen step.cu
//	//go:embed step.cu step.cu.ptx
//	var files embed.FS
//
//	module, err := kernels.LoadFS(device, files, "step.cu")
package kernels
