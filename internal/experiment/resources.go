package experiment

import (
	"math"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/results"
)

// The name of a resource stands between these, so that none of its columns can have the name of another.
const (
	resourcePrefix = "resource_"
	resourceSuffix = "_utilisation"
)

// ResourceMeasure returns the measure of a named resource's utilisation.
func ResourceMeasure(name string) Measure { return Measure(resourcePrefix + name + resourceSuffix) }

// Resources returns the sorted names of the resources that any run had.
func (o *Outcome) Resources() (names []string) {
	for m := range o.Settings[0].Measures { // every setting has a measure for every resource
		rest, prefixed := strings.CutPrefix(string(m), resourcePrefix)
		if name, suffixed := strings.CutSuffix(rest, resourceSuffix); prefixed && suffixed {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// resourcesOf returns the sorted names of the resources that any of the runs has.
func resourcesOf(runs []run) (names []string) {
	for i := range runs {
		if s := runs[i].summary; s != nil {
			for _, use := range s.Resources {
				names = union(names, []string{use.Name})
			}
		}
	}
	return names
}

// resourceMeasures returns a measure for each resource. It is NaN for a run whose grid lacks the resource.
func resourceMeasures(names []string) (all []measure) {
	for _, name := range names {
		utilisation := func(r *run) float64 {
			for _, use := range r.summary.Resources {
				if use.Name == name {
					return results.OrNaN(use.Utilisation)
				}
			}
			return math.NaN()
		}
		all = append(all, measure{name: ResourceMeasure(name), column: string(ResourceMeasure(name)), of: utilisation})
	}
	return all
}

// loan returns what a node lent and borrowed in the run.
func (r *run) loan(node int) results.Loan {
	if len(r.summary.Loans) == 0 {
		return results.Loan{}
	}
	return r.summary.Loans[node]
}
