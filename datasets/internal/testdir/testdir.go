// Package testdir finds the public data that some tests use,
// which is not ours to keep in the repository.
package testdir

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns a path under the folder named by DESCENT_TESTDATA,
// and skips the test if that is not set.
func Path(t testing.TB, elem ...string) string {
	t.Helper()
	dir := os.Getenv("DESCENT_TESTDATA")
	if dir == "" {
		t.Skip("set DESCENT_TESTDATA to the folder of public data to run this test")
	}
	return filepath.Join(dir, filepath.Join(elem...))
}
