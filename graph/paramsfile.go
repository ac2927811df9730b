package graph

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/descent/descent/datasets/safetensors"
	"github.com/descent/descent/graph/basic"
	"github.com/descent/descent/graph/internal/tensors"
)

// Reserved begins the names, in a file, of all that is not a tensor of the Params.
const Reserved = "descent."

const seedKey, drawsKey = Reserved + "seed", Reserved + "draws"

// Save writes the tensors to a safetensors file under their own names, whole or not at all.
func (p *Params) Save(path string) error { return p.SaveWith(path, nil, nil) }

// SaveWith is like Save, with more tensors and metadata, whose names begin with [Reserved].
func (p *Params) SaveWith(path string, more []safetensors.Tensor, metadata map[string]string) error {
	p.use.RLock()
	defer p.use.RUnlock()
	var all []safetensors.Tensor
	for _, t := range p.Tensors() {
		if strings.HasPrefix(t.Name, Reserved) {
			return fmt.Errorf("%s cannot be saved, since names that begin with %q are reserved: give it another", t.Name, Reserved)
		}
		all = append(all, safetensors.Tensor{Name: t.Name, Shape: t.Shape, Data: t.Data()})
	}
	if all == nil {
		return fmt.Errorf("there are no weights to save to %s yet: call a function of them first", path)
	}
	own := map[string]string{seedKey: strconv.FormatUint(p.seed, 10), drawsKey: strconv.FormatUint(p.trainingDraws.Load(), 10)}
	maps.Copy(own, metadata)
	return safetensors.Write(path, append(all, more...), own)
}

// Load reads the tensors of a safetensors file, of any type of float. It must have each tensor
// that there is already, in the same shape. From then on, to ask for one that it lacks is an error.
// For a file with PyTorch's names, see package nn.
func (p *Params) Load(path string) error {
	file, err := safetensors.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return p.LoadFrom(file, path)
}

// LoadFrom is like Load, for a file that is open.
func (p *Params) LoadFrom(file *safetensors.File, path string) error {
	p.use.Lock()
	defer p.use.Unlock()
	p.listing.Lock()
	defer p.listing.Unlock()
	var faults []string
	for _, t := range p.tensors {
		if e, ok := file.Find(t.Name); !ok {
			faults = append(faults, t.Name+" is missing")
		} else if !slices.Equal(e.Shape, t.Shape) {
			faults = append(faults, fmt.Sprintf("%s has the shape %v and not %v", t.Name, e.Shape, t.Shape))
		}
	}
	for _, e := range file.Entries {
		if slices.Contains(e.Shape, 0) {
			faults = append(faults, e.Name+" has no numbers")
		}
	}
	if faults != nil {
		return fmt.Errorf("%s is of another model (%s): use the one that it was saved from, or nn.LoadTorch if that was PyTorch's", path, basic.ListSome(faults))
	}
	for _, e := range file.Entries {
		if strings.HasPrefix(e.Name, Reserved) {
			continue
		}
		t, err := p.byName[e.Name], error(nil)
		if t == nil {
			t, err = p.add(e.Name, e.Shape, Unused)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if err := file.Read(e, t.Data()); err != nil {
			return err
		}
	}
	seed, seedErr := strconv.ParseUint(file.Metadata[seedKey], 10, 64)
	if draws, err := strconv.ParseUint(file.Metadata[drawsKey], 10, 64); cmp.Or(seedErr, err) == nil {
		p.seed = seed
		p.trainingDraws.Store(draws)
	}
	p.source = path
	return nil
}

// Overwrite calls write while no function can use the Params. It is for a reader of another
// kind of file, which must then be complete, as one for Load must.
func (p *Params) Overwrite(path string, write func() error) error {
	p.use.Lock()
	defer p.use.Unlock()
	if err := write(); err != nil {
		return err
	}
	p.listing.Lock()
	defer p.listing.Unlock()
	p.source = path
	return nil
}

// AllowNew lets functions ask for tensors that the loaded file lacks, as a new last layer does.
func (p *Params) AllowNew() {
	p.listing.Lock()
	defer p.listing.Unlock()
	p.source = ""
}

// Memory returns zeros for a tensor of the given shape, as [Tensor.Data] would have them.
func (p *Params) Memory(shape []int) any {
	return memoryOf(tensors.Zeros([]int{max(1, tensors.Size(shape))}, p.dtype))
}
