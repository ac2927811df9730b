package nn

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"

	"github.com/descent/descent/datasets/safetensors"
	"github.com/descent/descent/graph"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/tensors"
	"github.com/descent/descent/graph/kernel"
)

// A source is where a file has the numbers of a tensor.
type source struct {
	tensor *graph.Tensor
	alias  graph.Alias
	entry  safetensors.Entry
}

// match returns the source of each tensor, or else a line for each kind of fault.
func match(all []*graph.Tensor, file *safetensors.File, digest func(safetensors.Entry) string) (sources []source, faults []string) {
	var missing, misshapen, unexpected []string
	used := map[string]bool{}
	for _, t := range all {
		s, found := find(t, file)
		switch used[s.entry.Name] = true; {
		case !found:
			missing = append(missing, aliasesOf(t)[0].Name)
		case !slices.Equal(s.entry.Shape, s.alias.Shape):
			misshapen = append(misshapen, fmt.Sprintf("%s (%v in the file, %v in the model)", s.entry.Name, s.entry.Shape, s.alias.Shape))
		default:
			sources = append(sources, s)
		}
	}
	for _, e := range file.Entries {
		// Only a matrix counts as tied, since all new gains and biases are alike.
		isTied := func(s source) bool {
			return len(e.Shape) == 2 && slices.Equal(e.Shape, s.entry.Shape) && digest(e) != "" && digest(e) == digest(s.entry)
		}
		if used[e.Name] || strings.HasSuffix(e.Name, batchCount) || slices.ContainsFunc(sources, isTied) {
			continue
		}
		if near := basic.Nearest(e.Name, missing, len(e.Name)/2); near != "" {
			e.Name += " (is it " + near + "?)"
		}
		unexpected = append(unexpected, e.Name)
	}
	for i, names := range [][]string{missing, unexpected, misshapen} {
		if names != nil {
			faults = append(faults, []string{"missing: ", "unexpected: ", "misshapen: "}[i]+basic.ListSome(names))
		}
	}
	return sources, faults
}

// find returns the entry for the first of a tensor's aliases that the file has. Python's save_model
// stores tied tensors once, and notes in the metadata which name it kept in place of each other.
func find(t *graph.Tensor, file *safetensors.File) (source, bool) {
	for _, a := range aliasesOf(t) {
		e, ok := file.Find(a.Name)
		if kept := file.Metadata[a.Name]; !ok && kept != "" {
			e, ok = file.Find(kept)
		}
		if ok {
			return source{t, a, e}, true
		}
	}
	return source{}, false
}

// digester returns a function that hashes an entry's numbers, and reads each entry only once.
// So two entries can be compared with one buffer. It gives "" for one that cannot be read.
func digester[T kernel.Float](file *safetensors.File, buffer []T) func(safetensors.Entry) string {
	known := map[string]string{}
	return func(e safetensors.Entry) string {
		if numbers := buffer[:tensors.Size(e.Shape)]; known[e.Name] == "" && file.Read(e, numbers) == nil {
			hash := sha256.New()
			for part := range slices.Chunk(numbers, 1024) {
				_ = binary.Write(hash, binary.LittleEndian, part) // A hash takes any floats.
			}
			known[e.Name] = string(hash.Sum(nil))
		}
		return known[e.Name]
	}
}
