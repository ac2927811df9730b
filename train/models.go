package train

import (
	"github.com/descent/descent/graph"
	"github.com/descent/descent/train/internal/pipeline"
	"github.com/descent/descent/train/model"
)

// A fitted model and its results are defined in package [model].
type (
	// A Predictor is a fitted model, with all that it takes to apply it to new rows.
	Predictor = model.Predictor
	// Predictions has an entry for each row of a set.
	Predictions = model.Predictions
	// A Score says how well a model fits some rows.
	Score = model.Score
	// A Confusion says how a classifier sorts some rows.
	Confusion = model.Confusion
	// A Stream applies a Predictor to rows that come in batches.
	Stream = model.Stream
	// A Worker does a stream's work on one batch at a time.
	Worker = model.Worker
	// A Breach is a row that lies outside what the training data determined.
	Breach = model.Breach
	// An Extrapolation is a number that lies far beyond any that its column had in training.
	Extrapolation = model.Extrapolation
)

// Load reads a file that a predictor's Save wrote. If its model is not built in,
// it must be among own, under the name that it was saved with.
func Load(path string, own ...graph.Model) (*Predictor, error) { return model.Load(path, own...) }

// Kinds returns the names of the built-in models.
func Kinds() []string { return pipeline.Kinds() }

// BuiltIn returns the model that spec describes.
func BuiltIn(spec graph.Spec) (graph.Model, error) { return pipeline.BuiltIn(spec) }
