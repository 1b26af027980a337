//go:build !linux

package volume

// machineMemory is not known here, so only the header limits apply.
func machineMemory() int64 { return maxBytes }
