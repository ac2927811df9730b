package train

import "slices"

// A Waypoint is where a run was after some number of updates.
type Waypoint struct {
	Step    int
	Loss    float64   // on the training rows
	Weights []float64 // as trained
}

// A pathRecorder keeps a run's waypoints: every step at first, and then ever fewer.
type pathRecorder struct {
	path  []Waypoint
	dense int // the steps that are all kept, or 0 if none is wanted
	next  int
}

func (t *trainer) newPathRecorder() pathRecorder {
	const (
		memory      = 1 << 23 // numbers, for all the runs of a sweep: 64 MB
		growth      = 12      // the longest run keeps fewer than this times its dense steps
		least, most = 4, 500
		overhead    = 100 // numbers: keeps a sweep of many rates quick to draw
	)
	if !t.KeepPath {
		return pathRecorder{}
	}
	dense := memory / growth / (t.size() + overhead) / max(1, t.runs)
	return pathRecorder{dense: max(least, min(dense, most))}
}

func (r *pathRecorder) due(step int) bool { return r.dense > 0 && step >= r.next }

// keep adds a waypoint, unless its step is the last one's.
func (r *pathRecorder) keep(step int, loss float64, weights []float64) {
	if len(r.path) > 0 && r.path[len(r.path)-1].Step == step {
		return
	}
	r.path = append(r.path, Waypoint{step, loss, slices.Clone(weights)})
	// The stride is odd, or a zigzag would be seen on one side only, as a smooth line.
	r.next = step + 1 + 2*(step/r.dense)
}

// keepPath gives a run its path, and what it takes to find the loss around it.
func (p *problem) keepPath(run *Run, path []Waypoint) {
	if p.KeepPath {
		run.Path, run.surface = path, &surface{p.blank, p.train, p.factor, p.squares}
	}
}
