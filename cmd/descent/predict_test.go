//go:build linux

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/descent/descent/datasets/synthetic"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic/memtest"
	"github.com/descent/descent/train"
)

// A prediction is a running predict command on a model of x with so many classes.
type prediction struct {
	*exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

func softmaxFile(t *testing.T, classes int) string {
	var levels, weights []string
	for k := range classes {
		levels = append(levels, fmt.Sprintf(`"c%d"`, k))
		weights = append(weights, fmt.Sprint(float64(k)/float64(classes)))
	}
	path := filepath.Join(t.TempDir(), "model.json")
	text := fmt.Sprintf(`{"format": 1, "name": "softmax", "model": {"kind": "softmax"}, "inputs": [{"name": "x"}],
		"target": {"name": "y", "levels": [%s]}, "scaler": {"intercept": false, "center": [0], "scale": [1]}, "weights": [%s]}`,
		strings.Join(levels, ","), strings.Join(weights, ","))
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func startPredicting(t *testing.T, classes int) prediction {
	command := exec.CommandContext(t.Context(), "descent", "predict", softmaxFile(t, classes), "-")
	command.Env = append(os.Environ(), "GOMAXPROCS=2")
	in, _ := command.StdinPipe() // Start reports any failure
	out, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	hung := time.AfterFunc(time.Minute, func() { _ = command.Process.Kill() })
	t.Cleanup(func() { hung.Stop() })
	return prediction{command, in, bufio.NewReader(out)}
}

func (p prediction) expect(t *testing.T, start string) {
	t.Helper()
	if line, err := p.out.ReadString('\n'); err != nil || !strings.HasPrefix(line, start) {
		t.Fatalf("read %.40q (%v), want %q", line, err, start)
	}
}

func (p prediction) interrupt(t *testing.T) {
	t.Helper()
	_ = p.Process.Signal(os.Interrupt)
	if err := p.Wait(); p.ProcessState.ExitCode() != exitInterrupted {
		t.Errorf("it ended with %v", err)
	}
}

func TestPredictAnswersEachRowOfAPipe(t *testing.T) {
	p := startPredicting(t, 2)
	fmt.Fprint(p.in, "x\n1\n")
	p.expect(t, "prediction,")
	p.expect(t, "c1,")
	fmt.Fprint(p.in, "-1\n")
	p.expect(t, "c0,")
	p.interrupt(t)
}

func TestPredictOnManyClassesStaysSmallAndStopsWhileWriting(t *testing.T) {
	const rows, mostKB = 100_000, 150_000 // their probabilities would take 800 MB
	p := startPredicting(t, 1000)
	go fmt.Fprint(p.in, "x,y\n"+strings.Repeat("1,c3\n", rows))
	p.expect(t, "prediction,")
	for range 2000 {
		p.expect(t, "c999,")
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.Process.Pid))
	if err != nil {
		t.Fatal(err)
	}
	if peak, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1])); peak > mostKB && !memtest.Distorted() {
		t.Errorf("it took %d kB", peak)
	}
	p.interrupt(t) // nobody reads what it is writing
}

func TestALoneRowGetsTheDigitsThatItHasAmongOthers(t *testing.T) {
	set, err := synthetic.Generate(200, 1)
	if err != nil {
		t.Fatal(err)
	}
	run, err := train.Fit(t.Context(), graph.Linear(), set, nil, train.Settings{Method: train.Exact})
	if err != nil {
		t.Fatal(err)
	}
	model, data := filepath.Join(t.TempDir(), "model.json"), filepath.Join(t.TempDir(), "rows.csv")
	predict := func(rows int) string {
		var text strings.Builder
		if err := errors.Join(run.Predictor.Save(model), set.Head(rows).WriteCSV(&text), os.WriteFile(data, []byte(text.String()), 0o600)); err != nil {
			t.Fatal(err)
		}
		printed, err := exec.CommandContext(t.Context(), "descent", "predict", model, data).Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(printed)
	}
	if alone, all := predict(1), predict(200); strings.Count(alone, "\n") != 2 || !strings.HasPrefix(all, alone) {
		t.Errorf("it printed %q, and among others %.60q", alone, all)
	}
}

func TestPredictNeverFeedsOnItsOwnOutput(t *testing.T) {
	path := filepath.Join(t.TempDir(), "data.csv")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	fmt.Fprint(file, "x\n1\n")
	command := exec.CommandContext(t.Context(), "descent", "predict", softmaxFile(t, 2), path)
	command.Stdout = file
	if err := command.Run(); command.ProcessState.ExitCode() != exitUsage {
		t.Errorf("it ended with %v", err)
	}
}
