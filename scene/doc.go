// Package scene draws layers of device data with OpenGL: volumes, ray-cast by
// CUDA, with their slices and isosurfaces; points, meshes, lines and images. All
// share one camera and one depth buffer.
//
// A [Scene] draws into the framebuffer and viewport that are bound, behind and
// in front of whatever is there already, and leaves OpenGL's state as it found
// it. It belongs to OpenGL's thread, and a warm frame allocates nothing.
package scene
