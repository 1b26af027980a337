// Package cudamem is CUDA's memory model, typed and checked: devices, streams,
// events, memory, copies and fills. It behaves the same on a card and on the
// CPU device, and links no OpenGL.
//
// Memory knows its element type, size and pitch. Positions and sizes are in
// elements; only [Adopt] and [Field] take bytes. New memory is zeroed.
//
// Every function may be called from any goroutine, and leaves the thread's
// current CUDA context as it was. A call that is refused writes nothing, and
// its error matches one of the Err values under [errors.Is]. Close may be
// called again and in any order, and waits for queued work that could still
// use the object; closing a [Device] closes everything made on it.
package cudamem
