// Package interop shares OpenGL buffers and textures with CUDA.
//
// Register each once. Every frame, map them all in one call to [Context.Map],
// fill them with kernels and copies, and draw them afterwards. Where CUDA and
// OpenGL run on one card nothing is copied; elsewhere the same calls go through
// pinned memory. [Context.Route] says which.
//
// Everything belongs to the thread of the OpenGL context that was current in
// [NewContext], except [Ring.Write]. OpenGL's state and the thread's CUDA
// context are left as they were found, and a warm frame allocates nothing.
package interop
