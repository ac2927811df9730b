//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

func TestInterruptEndsWithTheResultSoFar(t *testing.T) {
	// A signal that comes before training starts leaves no result: then wait longer.
	for wait := 200 * time.Millisecond; wait < time.Minute; wait *= 3 {
		dir := t.TempDir()
		var printed bytes.Buffer
		command := exec.CommandContext(t.Context(), "descent", "fit", "synthetic", "--tol", "0", "--json", "--history", "history.csv", "--save", "model.json")
		command.Dir, command.Stdout = dir, &printed
		if err := command.Start(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(wait)
		if err := command.Process.Signal(os.Interrupt); err != nil {
			t.Fatal(err)
		}
		if _ = command.Wait(); printed.Len() == 0 {
			continue
		}
		var run struct{ Status string }
		err := json.Unmarshal(printed.Bytes(), &run)
		files, _ := filepath.Glob(filepath.Join(dir, "*"))
		if code := command.ProcessState.ExitCode(); err != nil || code != exitInterrupted || run.Status != "interrupted" || len(files) != 1 {
			t.Errorf("exit status %d, run %q (%v), files %v; want only the history", code, run.Status, err, files)
		}
		return
	}
	t.Error("training never started")
}
