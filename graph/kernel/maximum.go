package kernel

// ColumnMax raises each c[j] to the largest element of a's column j. As with
// Go's max, a NaN wins.
func ColumnMax[T Float](c []T, a *Dense[T]) {
	mustFit(len(c) == a.Cols)
	if a.empty() || vectorColumnMax(Column(c), a) {
		return
	}
	for j, largest := range c {
		for _, x := range a.Col(j) {
			largest = max(largest, x)
		}
		c[j] = largest
	}
}
