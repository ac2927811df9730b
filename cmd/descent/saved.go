package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/descent/descent/train"
)

func namesAModel(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".json" || extension == ".safetensors"
}

// loadModel opens a saved model whose columns can be looked for in a file.
func loadModel(path string) (*train.Predictor, error) {
	predictor, err := train.Load(path)
	if err != nil {
		return nil, err
	}
	if err := predictor.Schema().Check(); err != nil {
		return nil, fmt.Errorf("%s is damaged, or its columns cannot be found by name (%w): save the model again", path, err)
	}
	return predictor, nil
}

// saveModel writes a run's model, and notes anything unusual. An interrupted job replaces
// no file, since the user may have stopped it for the sake of that file.
func saveModel(run *train.Run, path string, interrupted bool) error {
	switch {
	case run.Status == train.Diverged:
		run.Notes = append(run.Notes, fmt.Sprintf("The model was not saved to %s, because the run diverged.", path))
		return nil
	case !interrupted:
		return run.Predictor.Save(path)
	}
	free := freeName(path)
	if err := run.Predictor.Save(free); err != nil {
		return err
	}
	note := "The model was saved to " + free
	if free != path {
		note += fmt.Sprintf(", since an interrupted job does not replace %s", path)
	}
	if run.Status == train.Interrupted {
		note += ". To go on from it, use --from"
	}
	run.Notes = append(run.Notes, note+".")
	return nil
}

// freeName returns the first of a.json, a.interrupted.json, a.interrupted-2.json and so on
// that does not exist. The extension stays, since it chooses the format.
func freeName(path string) string {
	extension := filepath.Ext(path)
	stem, mark := strings.TrimSuffix(path, extension), ".interrupted"
	for n := 2; ; n++ {
		if _, err := os.Stat(path); err != nil {
			return path
		}
		path, mark = stem+mark+extension, fmt.Sprintf(".interrupted-%d", n)
	}
}
