//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/descent/descent/train"
	"github.com/descent/descent/train/model"
)

const endless = "descent fit synthetic --tol 0 --steps 1e9 "

// signalled runs a command line in dir, and sends it the signals, each after a wait.
// With no out, it prints to a pipe that nobody reads any more.
func signalled(t *testing.T, dir, line string, out *bytes.Buffer, wait time.Duration, signals ...syscall.Signal) *os.ProcessState {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-c", line)
	command.Dir, command.Stdout = dir, out
	if out == nil {
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		reader.Close()
		defer writer.Close()
		command.Stdout, command.Stderr = writer, writer
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	for _, s := range signals {
		time.Sleep(wait)
		if err := command.Process.Signal(s); err != nil {
			t.Fatal(err)
		}
	}
	_ = command.Wait()
	return command.ProcessState
}

func savedStatus(path string) train.Status {
	predictor, err := train.Load(path)
	if err != nil {
		return ""
	}
	return model.PartsOf(predictor).Status
}

func TestASignalKeepsTheModelAndNoEarlierOneIsReplaced(t *testing.T) {
	const earlier = "an earlier model"
	for _, c := range []struct {
		name, line string
		signal     syscall.Signal
		existing   []string
		file       string
		status     train.Status
		noTerminal bool
	}{
		{"Ctrl-C", endless + "--save m.json", syscall.SIGINT, nil, "m.json", train.Interrupted, false},
		{"SIGTERM", endless + "--save m.safetensors", syscall.SIGTERM, []string{"m.safetensors"}, "m.interrupted.safetensors", train.Interrupted, false},
		{"SIGHUP", endless + "--save m.json", syscall.SIGHUP, []string{"m.json", "m.interrupted.json"}, "m.interrupted-2.json", train.Interrupted, true},
		{"folds", "descent fit synthetic --rows 3000 --l2 1 --model logistic --cv 1000 --save m.json", syscall.SIGINT, []string{"m.json"}, "m.interrupted.json", train.Converged, false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.signal == syscall.SIGHUP && signal.Ignored(c.signal) {
				t.Skip("the tests run under nohup")
			}
			// A signal that comes too soon leaves no such model: then wait longer.
			for wait := 200 * time.Millisecond; wait < time.Minute; wait *= 3 {
				dir, out := t.TempDir(), new(bytes.Buffer)
				for _, name := range c.existing {
					if err := os.WriteFile(filepath.Join(dir, name), []byte(earlier), 0o600); err != nil {
						t.Fatal(err)
					}
				}
				if c.noTerminal {
					out = nil
				}
				state := signalled(t, dir, "exec "+c.line+" --json --history history.csv", out, wait, c.signal)
				for _, name := range c.existing {
					if text, _ := os.ReadFile(filepath.Join(dir, name)); string(text) != earlier {
						t.Fatalf("%s was replaced", name)
					}
				}
				if savedStatus(filepath.Join(dir, c.file)) != c.status {
					continue
				}
				if _, err := os.Stat(filepath.Join(dir, "history.csv")); err != nil || state.ExitCode() != exitInterrupted {
					t.Errorf("%v, and of the history: %v", state, err)
				}
				var run struct{ Status train.Status }
				if out != nil && (json.Unmarshal(out.Bytes(), &run) != nil || run.Status != c.status || !strings.Contains(out.String(), "saved to "+c.file)) {
					t.Errorf("want the status %s, and a note that names %s: %s", c.status, c.file, out)
				}
				return
			}
			t.Errorf("no model with the status %s came to %s", c.status, c.file)
		})
	}
}

func TestAnIgnoredHangupStaysIgnored(t *testing.T) {
	dir := t.TempDir()
	state := signalled(t, dir, "trap '' HUP; exec "+endless+"--save m.json", new(bytes.Buffer), time.Second, syscall.SIGHUP, syscall.SIGKILL)
	if files, _ := os.ReadDir(dir); state.Sys().(syscall.WaitStatus).Signal() != syscall.SIGKILL || len(files) > 0 {
		t.Errorf("%v, with the files %v; want it to run until it is killed", state, files)
	}
}
