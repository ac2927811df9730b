package basic

// OneIf returns 1 if the condition holds, and otherwise 0. It compiles to no branch.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
