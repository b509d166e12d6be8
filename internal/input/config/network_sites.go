package config

import (
	"reflect"
	"slices"

	"go.yaml.in/yaml/v3"
)

// inlineSites replaces the entry of nodes that has "sites: all" with one for each site that no other entry names. Its
// other keys apply to them all.
func (f *networkFile) inlineSites() error {
	s := f.scenario
	list, _ := nearest(s.root, "nodes")
	i := slices.IndexFunc(list.Content, standsForSites)
	if i < 0 || list.Kind != yaml.SequenceNode {
		return nil
	}
	all := list.Content[i]
	place := s.Place(entry("nodes", i)+".sites") + ": " + entry("nodes", i) + ".sites"
	if sites, _ := nearest(all, "sites"); sites.Value != "all" {
		return Invalidf(place, "the only value is all; for some of the sites, give each an entry with its name, and the others relay")
	}
	if max(indexOf(all, "name"), indexOf(all, "count")) >= 0 {
		return Invalidf(place, "the file gives the sites' names and their number; remove this entry's name, count or platform")
	}
	if slices.ContainsFunc(list.Content[i+1:], standsForSites) {
		return Invalidf(place, "a later entry also stands for all the sites; keep one, and name the sites that differ from it")
	}
	isUnnamed := func(entry *yaml.Node) bool { return indexOf(entry, "name") < 0 }
	named := s.nameNodes(slices.DeleteFunc(slices.Clone(list.Content), isUnnamed))
	var sites []*yaml.Node
	for _, v := range f.Vertices {
		if _, taken := named.byName[v.Name]; v.IsSite && !taken {
			sites = append(sites, overlay(f.mark(v.Line, blockOf(pair{"name", textNode(v.Name)})), with(all, "sites", nil)))
		}
	}
	if len(sites) == 0 && len(list.Content) == 1 {
		return Invalidf(place, "%s marks every vertex as a junction or as external; list the nodes by name", f.name)
	}
	entries := slices.Concat(list.Content[:i], sites, list.Content[i+1:])
	s.root = with(s.root, "nodes", &yaml.Node{Kind: yaml.SequenceNode, Line: list.Line, Content: entries})
	return nil
}

func standsForSites(entry *yaml.Node) bool {
	sites, ok := nearest(entry, "sites")
	return ok && entry.Kind == yaml.MappingNode && !isNull(sites)
}

// nameNodes returns a resolver that knows nothing but the names that some entries of nodes give.
func (s *Scenario) nameNodes(entries []*yaml.Node) *resolver {
	r := &resolver{
		decoder:  decoder{scenario: s, failed: map[string]bool{}},
		Resolved: &Resolved{Nodes: make([]NodeGroup, len(entries))},
	}
	for i, block := range entries {
		for _, f := range fieldsOf(reflect.ValueOf(&r.Nodes[i]).Elem()) {
			if block.Kind == yaml.MappingNode && (f.key == "name" || f.key == "count") {
				r.field(block, entry("nodes", i), f)
			}
		}
	}
	r.nameNodes()
	return r
}
