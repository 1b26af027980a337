package cpu

import "sync"

// Contexts, streams, events and modules are Go objects behind small numbers.
var handles struct {
	sync.RWMutex
	objects map[uintptr]any
	last    uintptr
}

func register(object any) uintptr {
	handles.Lock()
	defer handles.Unlock()
	if handles.objects == nil {
		handles.objects = map[uintptr]any{}
		handles.last = 2 // 1 and 2 are CUDA's names for default streams
	}
	handles.last++
	handles.objects[handles.last] = object
	return handles.last
}

// lookup gives the zero T for a handle that is not a live T.
func lookup[T any, H ~uintptr](handle H) T {
	handles.RLock()
	defer handles.RUnlock()
	object, _ := handles.objects[uintptr(handle)].(T)
	return object
}

func unregister[H ~uintptr](handle H) {
	handles.Lock()
	defer handles.Unlock()
	delete(handles.objects, uintptr(handle))
}
