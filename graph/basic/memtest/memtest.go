// Package memtest measures allocation for tests.
package memtest

import (
	"runtime"
	"runtime/debug"
	"slices"
	"testing"
)

// Distorted reports whether the race detector is on. It multiplies memory, and makes
// every [sync.Pool] drop its contents at random, so no measure means anything.
func Distorted() bool {
	build, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(build.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// NoAllocations fails the test if f allocates once it is warm. It runs f in any case.
func NoAllocations(t testing.TB, what string, f func()) {
	t.Helper()
	if allocations := testing.AllocsPerRun(10, f); allocations > 0 && !Distorted() {
		t.Errorf("%s takes %v allocations", what, allocations)
	}
}

// Bytes returns how many f allocates. It skips the test if that is [Distorted].
func Bytes(t testing.TB, f func()) uint64 {
	if Distorted() {
		t.Skip("the race detector distorts what is allocated")
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}
