package main

import (
	"cmp"
	"embed"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/descent/descent/datasets"
)

//go:embed *.py
var peerScripts embed.FS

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
		"l2": p.model.L2, "gap": answerGap, "test_rows": testRows,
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
	answer, err := b.runScript("peers.py", nil, job)
	if err == nil && answer != nil {
		err = json.Unmarshal(answer, &timings)
	}
	return timings, err
}

func (b *bench) printVersions() error {
	versions, err := b.runScript("peers.py", nil, map[string]any{"kind": "versions"})
	fmt.Printf("%s", versions)
	return err
}

func (b *bench) runScript(name string, env []string, job map[string]any) ([]byte, error) {
	if b.python == "" {
		return nil, nil
	}
	scripts := filepath.Join(b.dir, "scripts")
	request, err := json.Marshal(job)
	if err := cmp.Or(err, os.RemoveAll(scripts), os.CopyFS(scripts, peerScripts)); err != nil {
		return nil, err
	}
	return b.output(env, b.python, filepath.Join(scripts, name), string(request))
}
