package journal

import "slices"

// A Waypoint is where a run was after some number of updates.
type Waypoint struct {
	Step    int
	Loss    float64   // on the training rows
	Weights []float64 // as trained
}

// A path keeps a run's waypoints: every step at first, and then ever fewer.
type path struct {
	points []Waypoint
	dense  int // the steps that are all kept
	next   int // the step to keep next
}

func newPath(weights, runs int) path {
	const (
		memory      = 1 << 23 // numbers, for all the runs of a sweep: 64 MB
		growth      = 12      // the longest run keeps fewer than this times its dense steps
		least, most = 4, 500
		overhead    = 100 // numbers: keeps a sweep of many rates quick to draw
	)
	dense := memory / growth / (weights + overhead) / max(1, runs)
	return path{dense: max(least, min(dense, most))}
}

// add keeps a waypoint, unless its step is the last one's.
func (p *path) add(step int, loss float64, weights []float64) {
	if len(p.points) > 0 && p.points[len(p.points)-1].Step == step {
		return
	}
	p.points = append(p.points, Waypoint{step, loss, slices.Clone(weights)})
	// The stride is odd, or a zigzag would be seen on one side only, as a smooth line.
	p.next = step + 1 + 2*(step/p.dense)
}
