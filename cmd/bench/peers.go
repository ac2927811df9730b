package main

import (
	_ "embed"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/descent/descent/datasets"
)

//go:embed peers.py
var peersScript []byte

// peers has the Python side do a job on the same numbers, from the same weights.
func (b *bench) peers(kind string, p problem, set *datasets.Set, weights []float64) (map[string]timing, error) {
	if b.python == "" {
		return nil, nil
	}
	path, err := b.share("numbers", set.X.Float64s(), set.Y.Float64s(), weights)
	if err != nil {
		return nil, err
	}
	return b.ask(map[string]any{
		"kind": kind, "path": path, "model": p.name, "rows": p.rows, "cols": p.cols,
		"hidden": p.hidden, "rate": rate, "check_steps": checkSteps,
		"l2": p.model.L2, "gap": answerGap,
	})
}

// share writes numbers where the Python side can read them.
func (b *bench) share(name string, numbers ...[]float64) (path string, err error) {
	content, err := binary.Append(nil, binary.LittleEndian, slices.Concat(numbers...))
	if err != nil {
		return "", err
	}
	path = filepath.Join(b.dir, name)
	return path, os.WriteFile(path, content, 0o600)
}

func (b *bench) ask(job map[string]any) (timings map[string]timing, err error) {
	answer, err := b.runScript(job)
	if err == nil && answer != nil {
		err = json.Unmarshal(answer, &timings)
	}
	return timings, err
}

func (b *bench) printVersions() error {
	versions, err := b.runScript(map[string]any{"kind": "versions"})
	fmt.Printf("%s", versions)
	return err
}

func (b *bench) runScript(job map[string]any) ([]byte, error) {
	if b.python == "" {
		return nil, nil
	}
	script := filepath.Join(b.dir, "peers.py")
	request, err := json.Marshal(job)
	if err == nil {
		err = os.WriteFile(script, peersScript, 0o600)
	}
	if err != nil {
		return nil, err
	}
	return b.output(nil, b.python, script, string(request))
}
