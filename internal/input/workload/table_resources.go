package workload

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
	"github.com/gridweave/gridweave/nodes"
)

// This file has how a table gives the named resources of its jobs.

// GPU is the resource that a table's GPUs count as, unless the grid calls it "gpus".
const GPU = "gpu"

// gpuHeaders has the names for a job's GPUs, the most fitting first. A column "gpu" may well name a model, so it is last.
var gpuHeaders = strings.Fields("gpus reqgpus gpusreq requestedgpus gpusrequested numgpus numgpu gpunum ngpus ngpu gpucount " +
	"allocgpus allocatedgpus gpu")

// slurmResource matches Slurm's name for a resource, which may also be a header.
var slurmResource = regexp.MustCompile(`(?i)^(?:gres|license)/(.+)$`)

// resourceColumns is what a table is read for, besides its roles.
type resourceColumns struct {
	counts []countColumn
	tres   tresColumns
	// Optional says that the user has asked for no resources, with neither a grid nor a renaming. A value that cannot be
	// read then costs the trace its resources, and not its jobs.
	optional bool
	needs    *needsBuilder
}

// A countColumn gives one resource.
type countColumn struct {
	column
	resource int // the index in [Trace.Resources]
}

// resourceNamed returns the index of a resource, or -1.
func (t *Trace) resourceNamed(name string) int {
	plain := sheet.Name(name)
	if k := slices.Index(t.Resources, name); k >= 0 || plain == "" {
		return k
	}
	return slices.IndexFunc(t.Resources, func(own string) bool { return sheet.Name(own) == plain })
}

// resourceFor is resourceNamed for a name that the file gives. With no grid, a new name is added while there is room.
func (t *Trace) resourceFor(name string) int {
	k := t.resourceNamed(name)
	switch {
	case k >= 0:
	case t.names == nil && len(t.Resources) < nodes.MaxResources:
		k = len(t.Resources)
		t.Resources = append(t.Resources, strings.Clone(name))
	case sheet.Name(name) == GPU:
		k = t.resourceNamed("gpus")
	}
	return k
}

// resourceIn returns the resource that a column counts, or "", and how well its name fits; less is better.
func (t *Trace) resourceIn(c *column) (name string, rank int) {
	rank = slices.Index(gpuHeaders, sheet.Name(c.label))
	// Without its punctuation, gpu_s would read as gpus, although it means GPU-seconds. GPU(s) is a plural.
	hasUnit := c.name != sheet.Name(c.label) && !strings.EqualFold(c.label, "GPU(s)") && !slices.Contains(t.Resources, c.label)
	switch parts, k := slurmResource.FindStringSubmatch(c.label), t.resourceNamed(c.label); {
	case parts != nil:
		name = parts[1]
	case hasUnit, isKnown(c.name):
	case k >= 0 && t.names != nil:
		name = t.Resources[k]
	case rank >= 0:
		name = GPU
	}
	if c.renamed {
		return name, -1
	}
	return name, max(rank, 0)
}

func (t *Trace) namesResource(c *column) bool {
	name, _ := t.resourceIn(c)
	return name != ""
}

// isRead reports whether a resource that the file gives is taken from it. If not, it says why.
func (t *Trace) isRead(name string, k int) bool {
	switch {
	case k < 0 && t.names == nil:
		t.remarkOnce(fmt.Sprintf("%.40q is left out, as a trace can have only %d resources", name, nodes.MaxResources))
	case k < 0:
		t.remarkOnce(fmt.Sprintf("the file gives its jobs' %.40s, which no node has, so they run without; "+
			"to count it, give a node \"resources: [{name: %.40s, count: N}]\"", name, name))
	case t.settings.Needs[k] > 0:
		t.remarkOnce(fmt.Sprintf("every job asks for the %d %s of the workload's \"resources\", and not for what the file gives; "+
			"remove it there to go by the file", t.settings.Needs[k], t.Resources[k]))
	default:
		return true
	}
	return false
}

// findResources gives each resource the column that fits it best, and leaves the others to Slurm's lists.
func (p *tableParser) findResources() error {
	all := readColumns(p.header)
	found := &resourceColumns{optional: p.names == nil, needs: newNeedsBuilder(p.settings.Needs)}
	var fitting [nodes.MaxResources][]column // those that fit equally well
	var ranks [nodes.MaxResources]int
	for _, c := range all {
		name, rank := p.resourceIn(&c)
		if c.renamed && (name != "" || isTRES(c.name)) {
			found.optional = false
		}
		if name == "" {
			continue
		}
		switch k := p.resourceFor(name); {
		case !p.isRead(name, k):
		case fitting[k] == nil || rank < ranks[k]:
			fitting[k] = []column{c}
			ranks[k] = rank
		case rank == ranks[k]:
			fitting[k] = append(fitting[k], c)
		}
	}
	var rivals []column
	for k, columns := range fitting {
		if columns != nil {
			found.counts = append(found.counts, countColumn{columns[0], k})
		}
		if len(columns) > 1 {
			rivals = columns
		}
	}
	p.resources = found
	if twice := p.findTRES(all); twice != nil {
		rivals = twice
	}
	if rivals != nil {
		return p.giveUpResources(fmt.Errorf("the columns %q and %q give the same resource; keep one, or rename the other to %s",
			rivals[0].header, rivals[1].header, sheet.Unused))
	}
	if found.counts == nil && found.tres.columns == nil {
		p.resources = nil
	}
	return nil
}

// used returns the indexes of the columns from which resources are taken.
func (r *resourceColumns) used() (indexes []int) {
	if r == nil {
		return nil
	}
	for _, c := range r.counts {
		indexes = append(indexes, c.index)
	}
	if r.tres.isRead {
		for _, c := range r.tres.columns {
			indexes = append(indexes, c.index)
		}
	}
	return indexes
}

// giveUpResources returns the error, unless the resources are optional.
func (p *tableParser) giveUpResources(err error) error {
	if !p.resources.optional {
		return err
	}
	p.Remarks = append(p.Remarks, fmt.Sprintf("the resources of all the jobs are left out: %v", err))
	p.resources = nil
	p.jobs.needs = alike(p.settings.Needs)
	return nil
}

// addNeeds reads the resources of the current row, whose job must be added next unless there is an error.
func (p *tableParser) addNeeds() error {
	needs, unknown := p.settings.Needs, false
	for i := range p.resources.counts {
		c := &p.resources.counts[i]
		count, err := p.readCount(&c.column)
		if err != nil {
			return p.giveUpResources(p.resourceError(&c.column, err))
		}
		needs[c.resource] = int64(count)
		unknown = unknown || saysUnknown(p.cells[c.index])
	}
	if err := p.readTRES(&needs); err != nil {
		return p.giveUpResources(err)
	}
	p.countIf(unknown, ResourceUnknown)
	p.resources.needs.add(needs)
	p.jobs.needs = p.resources.needs.needsTable
	return nil
}

func (p *tableParser) resourceError(c *column, err error) error {
	return fmt.Errorf("%s: %w; correct it, or leave the column out with %s",
		c.header, err, p.layout.Renaming(c.header, sheet.Unused))
}

func (p *tableParser) readCount(c *column) (int32, error) {
	text, err := p.resourceCell(c)
	if text == "" {
		return 0, err
	}
	count, rounded, err := c.count(text)
	p.rounded = p.rounded || rounded
	return count, err
}

// saysUnknown reports whether a cell marks a missing value. An empty one does not, as exports write that for none.
func saysUnknown(cell string) bool {
	return cell != "" && (cell == "-1" || cell == "(null)" || sheet.IsMissing(cell))
}

// resourceCell returns the current row's text in a column of resources, or "" if the job has none.
func (p *tableParser) resourceCell(c *column) (string, error) {
	if c.index >= len(p.cells) {
		return "", fmt.Errorf("record %d stops before this column", p.Records)
	}
	switch text := p.cells[c.index]; {
	case text == "", saysUnknown(text):
		return "", nil
	case p.ruler != nil && strings.HasSuffix(text, "+"):
		return "", fmt.Errorf("%q is cut short, which it is not with sacct --parsable2", text)
	default:
		return text, nil
	}
}
