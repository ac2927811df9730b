package minimize

// Newton is the [Method] that steps to the bottom of the parabola that the
// gradient and the Hessian describe, as far as a line search allows.
type Newton struct {
	line    lineSearch
	corners cornerTurner
}

// Step implements [Method].
func (n *Newton) Step(s *State) bool {
	c := s.curvatureHere()
	return c != nil && n.corners.after(s, n.line.search(s, s.downhillFromCorners(c)))
}
