package datasets

// A Column describes one column of the data as its owner sees it: a number,
// or a category that becomes one indicator feature for each level.
type Column struct {
	Name string `json:"name"`
	// Levels lists a category's values. It is nil for a numeric column.
	Levels []string `json:"levels,omitempty"`
	// Baseline says that the first level has no feature of its own,
	// because an intercept stands for it.
	Baseline bool `json:"baseline,omitempty"`
}

// Features names the columns of X that c becomes.
func (c Column) Features() []string {
	if len(c.Levels) == 0 {
		return []string{c.Name}
	}
	levels := c.Levels
	if c.Baseline {
		levels = levels[1:]
	}
	names := make([]string, len(levels))
	for i, level := range levels {
		names[i] = c.Name + "=" + level
	}
	return names
}

// A Schema says what the numbers in a [Set] mean. It is all that is needed to
// encode new data in the same way.
type Schema struct {
	Inputs []Column `json:"inputs"`
	// Target describes Y. If it has Levels, Y holds indices into them.
	Target Column `json:"target"`
}

// Features names each column of X, such as "age" or "region=northwest".
func (s Schema) Features() []string {
	var names []string
	for _, c := range s.Inputs {
		names = append(names, c.Features()...)
	}
	return names
}
