package study

import (
	"context"
	"math"

	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/gradcheck"
	"github.com/descent/descent/train"
)

// derivedGradient is the result of the report's derivation.
const derivedGradient = "2/N * X.T @ (X @ w - y)"

type gradientCheck struct {
	Formula      string
	OK           bool
	Diagnosis    string
	Coordinates  []gradcheck.Coordinate
	LargestError float64 // of the derived gradient, relative to autodiff
}

func (s *housingStudy) checkGradient(ctx context.Context) error {
	p := s.Raw.problem
	data, err := train.Data(graph.Linear(), p.training, p.settings)
	if err != nil {
		return err
	}
	report, err := gradcheck.Check(ctx, graph.Linear(), data, gradcheck.Settings{Hand: derivedGradient, Seed: s.Seed})
	if err != nil {
		return err
	}
	s.Gradient = gradientCheck{Formula: derivedGradient, OK: report.OK, Diagnosis: report.Diagnosis, Coordinates: report.Coordinates}
	for _, c := range report.Coordinates {
		s.Gradient.LargestError = max(s.Gradient.LargestError, math.Abs(c.Hand-c.Autodiff)/math.Abs(c.Autodiff))
	}
	return nil
}
