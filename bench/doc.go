// Package bench holds cugl's benchmarks. Each runs beside its baselines, on the
// same device, and checks its result after timing. It declares its rows and
// targets with package benchrow, and 'make bench' prints them as one table.
package bench
