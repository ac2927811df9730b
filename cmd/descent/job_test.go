package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/descent/descent/graph/basic/message"
)

// A script cannot hold this file, which is not in UTF-8.
func TestACurveOnGarbledNamesAsksForTheEncoding(t *testing.T) {
	path := filepath.Join(t.TempDir(), "peak.csv")
	if err := os.WriteFile(path, []byte("x,Power (\xb5W)\n1,2\n2,4\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	c := &console{Context: message.WithWording(t.Context(), inFlags)}
	_, err := newJob(c, path, &modelFlags{Curve: new("`Power (µW)` = a * x")}, &dataFlags{})
	if err == nil || !strings.Contains(message.ErrorIn(c, err), "--encoding") || strings.Contains(message.ErrorIn(c, err), "--target") {
		t.Errorf("got %v, want --encoding and no --target", err)
	}
}
