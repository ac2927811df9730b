package gradcheck

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/descent/descent/graph/basic"
)

const (
	// maxCoordinates is the most weights that get differences one by one.
	maxCoordinates = 256
	// maxSuspects is how many weights of a larger model get them nevertheless,
	// because the hand gradient is furthest off there.
	maxSuspects = 3
)

// compare fills r with the first point that fails, or else the very first, and
// returns that point.
func (c *checker) compare(ctx context.Context, points []*point, r *Report) (shown *point, err error) {
	for i, p := range points {
		if i > 0 {
			fails, err := c.fails(ctx, p)
			if err != nil {
				return nil, err
			}
			if !fails {
				continue
			}
		}
		coordinates, err := c.table(ctx, p)
		if err != nil {
			return nil, err
		}
		failed := slices.ContainsFunc(coordinates, Coordinate.fails)
		if failed || i == 0 {
			shown, r.Coordinates, r.Weights, r.Loss = p, coordinates, p.w, p.loss
		}
		if failed {
			break
		}
	}
	return shown, nil
}

// fails is the quick test of a point: the entries where the hand is furthest off
// and, at a usual point, autodiff along one direction.
func (c *checker) fails(ctx context.Context, p *point) (bool, error) {
	coordinates, err := c.judgeEntries(ctx, p, p.worst(maxSuspects))
	failed := slices.ContainsFunc(coordinates, Coordinate.fails)
	if err != nil || failed || p.extra || c.ofHessian {
		return failed, err
	}
	along, err := c.judge(ctx, p, p.direction(c.random, 0, len(p.w)))
	return along.autodiffFails(), err
}

// worst returns up to count of the entries where the hand is not autodiff.
func (p *point) worst(count int) []int {
	suspects := p.suspects(0, len(p.autodiff))
	return suspects[:min(len(suspects), count)]
}

// table returns the slopes at p that a report shows.
func (c *checker) table(ctx context.Context, p *point) ([]Coordinate, error) {
	switch {
	case c.ofHessian:
		return c.judgeEntries(ctx, p, p.hessianEntries())
	case len(p.w) <= maxCoordinates:
		return c.judgeEntries(ctx, p, basic.Range(0, len(p.w)))
	}
	// A direction within each parameter, so that a small one is not drowned.
	var coordinates []Coordinate
	for _, param := range p.g.Layout {
		v := p.direction(c.random, param.Offset, param.Size)
		v.name += " in " + param.Name
		coordinate, err := c.judge(ctx, p, v)
		if err != nil {
			return nil, err
		}
		coordinates = append(coordinates, coordinate)
	}
	suspects, err := c.judgeEntries(ctx, p, p.worst(maxSuspects))
	return append(coordinates, suspects...), err
}

func (c *checker) judgeEntries(ctx context.Context, p *point, entries []int) (coordinates []Coordinate, err error) {
	for _, entry := range entries {
		on, i := p, entry
		if c.ofHessian {
			if on, err = p.row(entry / len(p.w)); err != nil {
				return nil, err
			}
			i = entry % len(p.w)
		}
		coordinate, err := c.judge(ctx, on, direction{name: c.entryName(entry), from: i, along: []float64{1}, unit: on.scales[i]})
		if err != nil {
			return nil, err
		}
		coordinates = append(coordinates, coordinate)
	}
	return coordinates, nil
}

// judge is [point.judge], with regard to how far differences can be trusted at p,
// and with no hand slope where the hand gives none.
func (c *checker) judge(ctx context.Context, p *point, v direction) (Coordinate, error) {
	coordinate, err := p.judge(ctx, v)
	switch {
	case coordinate.AutodiffOK:
	case p.extra: // differences are less sure there, and may not accuse
		coordinate.AutodiffOK, coordinate.HandOK = true, true
	case basic.Finite(coordinate.Autodiff) && c.unitsSpoilDifferences(ctx):
		coordinate.AutodiffOK, coordinate.HandOK = true, p.suspects(v.from, len(v.along)) == nil
	}
	if c.partOf(v.from) < 0 {
		coordinate.Hand, coordinate.HandError = math.NaN(), math.NaN()
	}
	return coordinate, err
}

// unitsSpoilDifferences reports whether autodiff is confirmed on rescaled data. Beside
// a loss of 1e9, a step that is long enough to show a small slope crosses kinks.
func (c *checker) unitsSpoilDifferences(ctx context.Context) bool {
	v := c.version(rescaledData)
	if v == nil || c.ofHessian {
		return false
	}
	points, err := c.usual(ctx, v)
	return err == nil && !slices.ContainsFunc(points, func(p *point) bool {
		along, err := p.judge(ctx, p.direction(c.random, 0, len(p.w)))
		return err != nil || !(along.AutodiffError <= tolerance)
	})
}

// partOf returns the index of the part that has an entry, or -1.
func (c *checker) partOf(entry int) int {
	return slices.IndexFunc(c.parts, func(part part) bool {
		from, to := c.entries(part.param)
		return from <= entry && entry < to
	})
}

func (c *checker) entryName(entry int) string {
	if c.names == nil {
		c.names = c.given.g.Names()
	}
	if c.ofHessian {
		return c.names[entry/len(c.names)] + ", " + c.names[entry%len(c.names)]
	}
	return c.names[entry]
}

// diagnoseAutodiff says what is wrong with the symbolic derivative, if anything.
func (c *checker) diagnoseAutodiff(ctx context.Context, coordinates []Coordinate) (string, error) {
	i := slices.IndexFunc(coordinates, Coordinate.autodiffFails)
	fault, err := faultyOp(ctx, c.given.g, i >= 0)
	switch {
	case err != nil || i < 0 && fault == "":
		return "", err
	case fault != "":
	case !basic.Finite(coordinates[i].Autodiff):
		return fmt.Sprintf("Autodiff gives %v for %s, though the loss is finite. Look for a root, a power or a log of zero, which has no slope, and add a small number to its argument.",
			coordinates[i].Autodiff, coordinates[i].Name), nil
	default:
		fault = unexplained
	}
	text := "The graph's own gradient is wrong: " + fault + "."
	switch {
	case !slices.ContainsFunc(coordinates, Coordinate.hasHand):
	case slices.ContainsFunc(coordinates, Coordinate.handFails):
		text += " The hand " + c.noun() + " disagrees with finite differences too."
	default:
		text += " The hand " + c.noun() + " agrees with finite differences."
	}
	return text, nil
}
