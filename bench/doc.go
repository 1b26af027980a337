// Package bench holds cugl's benchmarks. Each runs beside its baselines, on the
// same device, and checks its result after timing.
//
//	go test -run '^$' -bench . ./bench
package bench
