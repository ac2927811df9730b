package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/basic/message"
)

var spacing = strings.NewReplacer(" ", "", "_", "")

// fold removes the differences between names that are forgiven.
func fold(name string) string { return spacing.Replace(strings.ToLower(clean([]byte(name)))) }

// A nameSet holds folded names.
type nameSet map[string]bool

func newNameSet(names []string) nameSet {
	set := nameSet{}
	for _, name := range names {
		set[fold(name)] = true
	}
	return set
}

// A directory finds columns by name.
type directory struct {
	*layout
	folded map[string][]int
}

func newDirectory(l *layout) directory {
	d := directory{l, map[string][]int{}}
	for j, name := range l.names {
		key := fold(name)
		d.folded[key] = append(d.folded[key], j)
	}
	return d
}

// absent is the position of a column that the file lacks.
const absent = -1

// find returns the position of the column with the given name, or absent.
// An exact match beats one that differs in case or spaces. A column whose name
// is repeated also answers to its position.
func (d directory) find(name string) (int, error) {
	found := d.folded[fold(name)]
	if exact := slices.DeleteFunc(slices.Clone(found), func(j int) bool { return d.names[j] != name }); len(exact) > 0 {
		found = exact
	}
	switch len(found) {
	case 0:
		if n, _ := strconv.Atoi(name); n >= 1 && n <= len(d.names) && d.uniqueName(n-1) == name {
			return n - 1, nil
		}
		return absent, nil
	case 1:
		return found[0], nil
	}
	return absent, fmt.Errorf("columns %d and %d are both named %s: rename one", found[0]+1, found[1]+1, quote(name))
}

// uniqueName returns the name of column j or, if another has the same, its position.
func (d directory) uniqueName(j int) string {
	isTwin := func(k int) bool { return k != j && d.names[k] == d.names[j] }
	if slices.ContainsFunc(d.folded[fold(d.names[j])], isTwin) {
		return strconv.Itoa(j + 1)
	}
	return d.names[j]
}

// suggest says what to do about a name that is not among the candidates.
func (d directory) suggest(name string, candidates []string) message.Text {
	if d.header == nil {
		return message.New("the file has no header, so its columns are named 1 to %d (if it has one, use Format.Header = WithHeader)", len(d.names))
	}
	if nearest := nearestColumn(name, candidates); nearest != "" {
		return message.New("did you mean %s?", quote(nearest))
	}
	return message.New("the file has %s", list(d.names, quote))
}

// nearestColumn returns the candidate that name may be short for, as "price" is for
// "Price (EUR)", or else the one that it may be a slip for, or else "".
func nearestColumn(name string, candidates []string) string {
	key, folded := fold(name), make([]string, len(candidates))
	for j, candidate := range candidates {
		folded[j] = fold(candidate)
	}
	extends := func(other string) bool { return len(key) > 2 && strings.Contains(other, key) }
	if j := slices.IndexFunc(folded, extends); j >= 0 && !slices.Contains(folded, key) {
		return candidates[j]
	}
	if nearest := basic.Nearest(key, folded, len(key)/3+1); nearest != "" {
		return candidates[slices.Index(folded, nearest)]
	}
	return ""
}

// blameEncoding adds a likely cause to an error about names, if some are garbled.
func (l *layout) blameEncoding(err error) error {
	garbled := func(name string) bool { return strings.Contains(name, `\x`) }
	if !l.notUTF8 || !slices.ContainsFunc(l.names, garbled) {
		return err
	}
	return message.Errorf("the header is not in UTF-8, so name its encoding, as in Format.Encoding = windows-1252; as it is, %w", err)
}

// findAll finds the columns that the user gave to an option, by name or by position.
func (d directory) findAll(option message.Text, names ...string) (positions []int, err error) {
	for _, name := range names {
		j, err := d.find(name)
		if err != nil {
			return nil, fmt.Errorf("%w, or give its position", err)
		}
		if n, _ := strconv.Atoi(name); j == absent && n >= 1 && n <= len(d.names) {
			j = n - 1
		}
		if j == absent {
			return nil, d.blameEncoding(message.Errorf("%v: no column is named %s; %v", option, quote(clean([]byte(name))), d.suggest(name, d.names)))
		}
		if !slices.Contains(positions, j) {
			positions = append(positions, j)
		}
	}
	return positions, nil
}
