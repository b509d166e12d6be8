package workload

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/nodes"
)

// This file reads Slurm's lists of trackable resources, such as "cpu=8,gres/gpu:a100=2,gres/gpu=2,license/matlab=1,mem=64G".

const (
	requestedTRES = "reqtres"
	allocatedTRES = "alloctres"
)

func isTRES(name string) bool { return name == requestedTRES || name == allocatedTRES }

// tresColumns is the state of a table's lists.
type tresColumns struct {
	columns []column               // the request first, if there are both
	isRead  bool                   // whether they may give any resource; if not, they are only searched for what to remark on
	entries map[string]tresMeaning // by the text before the equals sign
}

// A tresMeaning says which resources an entry counts, as their indexes or -1.
type tresMeaning struct {
	whole  int // the one that it names
	partOf int // the one of which it names a type, as gres/gpu:a100 does of gpu
}

// findTRES looks for the lists, once the other columns of resources are known. It returns any that fit equally well.
func (p *tableParser) findTRES(all []column) (rivals []column) {
	t := &p.resources.tres
	t.entries = map[string]tresMeaning{}
	for _, name := range []string{requestedTRES, allocatedTRES} {
		fitting := slices.DeleteFunc(slices.Clone(all), func(c column) bool { return c.name != name })
		if slices.ContainsFunc(fitting, func(c column) bool { return c.renamed }) {
			fitting = slices.DeleteFunc(fitting, func(c column) bool { return !c.renamed })
		}
		if len(fitting) > 1 {
			rivals = fitting
		}
		t.columns = append(t.columns, fitting[:min(len(fitting), 1)]...)
	}
	t.isRead = p.names == nil
	for k := range p.Resources {
		t.isRead = t.isRead || p.settings.Needs[k] == 0 && !p.hasCountOf(k)
	}
	if len(t.columns) == 0 {
		t.columns = nil
	}
	if !t.isRead {
		return nil
	}
	return rivals
}

func (p *tableParser) hasCountOf(resource int) bool {
	return slices.ContainsFunc(p.resources.counts, func(c countColumn) bool { return c.resource == resource })
}

// readTRES adds what the current row's lists give. As with cores, the request counts, and else what was allocated.
func (p *tableParser) readTRES(needs *nodes.Needs) error {
	t := &p.resources.tres
	var lists [2]nodes.Needs
	for i := range t.columns {
		text, err := p.resourceCell(&t.columns[i])
		if err == nil {
			lists[i], err = p.parseTRES(text)
		}
		if err != nil && t.isRead {
			return p.resourceError(&t.columns[i], err)
		}
	}
	var standsIn, isMore bool
	for k, count := range lists[0] {
		allocated := lists[1][k]
		standsIn = standsIn || count == 0 && allocated > 0
		isMore = isMore || count > 0 && allocated > count
		if count == 0 {
			count = allocated
		}
		needs[k] += count
	}
	p.countIf(standsIn, ResourcesFromAllocated)
	p.countIf(isMore, MoreResourcesAllocated)
	return nil
}

// parseTRES reads one list. Slurm may give a resource both in all and by type, so the types count only without the total.
func (p *tableParser) parseTRES(list string) (needs nodes.Needs, _ error) {
	if list == "" || !p.resources.tres.isRead && !strings.Contains(list, "/") {
		return needs, nil
	}
	var byType nodes.Needs
	for entry := range strings.SplitSeq(list, ",") {
		key, value, isPair := strings.Cut(entry, "=")
		if !isPair {
			return needs, fmt.Errorf("%.60q is not a list such as cpu=8,gres/gpu=2", list)
		}
		value = strings.TrimSpace(value)
		if value == "0" || !strings.Contains(key, "/") {
			continue
		}
		count, err := strconv.ParseUint(value, 10, 31)
		meaning := p.meaningOf(strings.TrimSpace(key), err == nil)
		if err != nil && max(meaning.whole, meaning.partOf) >= 0 {
			return needs, fmt.Errorf("%.60q does not give a whole count", entry)
		}
		if meaning.whole >= 0 {
			needs[meaning.whole] += int64(count)
		}
		if meaning.partOf >= 0 {
			byType[meaning.partOf] += int64(count)
		}
	}
	for k := range needs {
		if needs[k] == 0 {
			needs[k] = byType[k]
		}
	}
	return needs, nil
}

// meaningOf looks up an entry. IsCount says whether its value is a plain count, unlike that of gres/gpumem=40G.
func (p *tableParser) meaningOf(key string, isCount bool) tresMeaning {
	meaning, known := p.resources.tres.entries[key]
	if known {
		return meaning
	}
	meaning = tresMeaning{-1, -1}
	if parts := slurmResource.FindStringSubmatch(key); parts != nil {
		name, _, isTyped := strings.Cut(parts[1], ":")
		switch own := p.resourceNamed(parts[1]); {
		case !isCount && p.names == nil && p.resourceNamed(name) < 0 && name != GPU:
			p.remarkOnce(fmt.Sprintf("%.40q is left out, as it is no plain count", key))
		case !isTyped:
			meaning.whole = p.listedResource(name, p.resourceFor(name))
		case own >= 0 && p.resourceFor(name) < 0: // the grid has only the type, so nothing is lacking
			meaning.whole = p.listedResource(parts[1], own)
		case own >= 0:
			meaning = tresMeaning{p.listedResource(parts[1], own), p.listedResource(name, p.resourceFor(name))}
		default:
			meaning.partOf = p.listedResource(name, p.resourceFor(name))
		}
	}
	p.resources.tres.entries[strings.Clone(key)] = meaning
	return meaning
}

// listedResource returns k if the lists are to give that resource, and otherwise -1.
func (p *tableParser) listedResource(name string, k int) int {
	if !p.isRead(name, k) || p.hasCountOf(k) {
		return -1
	}
	return k
}
