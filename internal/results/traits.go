package results

import (
	"slices"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/nodes"
)

// Traits is what a run's scheme and policies needed and offered. It is stored with the run, so that whatever
// reads the folder need not know them by name.
type Traits struct {
	Scheme   SchemeTraits   `json:"scheme"`
	Policies []PolicyTraits `json:"policies"` // one for each entry of the scenario's nodes
}

// SchemeTraits describes a run's brokering scheme.
type SchemeTraits struct {
	Name       string    `json:"name"`
	Needs      []Ability `json:"needs"`      // what every node's policy had to offer
	Silent     bool      `json:"silent"`     // whether it promised to send no message
	Brokers    int       `json:"brokers"`    // how many it had
	Duplicates bool      `json:"duplicates"` // whether a job could be in two places at once
}

// PolicyTraits describes the policy of a group of nodes.
type PolicyTraits struct {
	Name   string    `json:"name"`
	Offers []Ability `json:"offers"`
}

// An Ability is the stored name of one of [nodes.Abilities].
type Ability string

const sharesCores Ability = "shares_cores"

var abilities = []struct {
	bit  nodes.Abilities
	name Ability
}{
	{nodes.Reserves, "reserves"}, {nodes.Predicts, "predicts"}, {nodes.HoldsBack, "holds_back"},
	{nodes.RunsOnce, "runs_once"}, {nodes.SharesCores, sharesCores}, {nodes.CountsResources, "counts_resources"},
	{nodes.KeepsLimits, "keeps_limits"},
}

func abilityNames(set nodes.Abilities) []Ability {
	names := []Ability{}
	for _, a := range abilities {
		if set&a.bit != 0 {
			names = append(names, a.name)
		}
	}
	return names
}

func (p *PolicyTraits) sharesCores() bool { return slices.Contains(p.Offers, sharesCores) }

func (w *Writer) traits() *Traits {
	scheme := &w.Scenario.Brokering.Scheme
	t := &Traits{Scheme: SchemeTraits{
		Name: scheme.Name, Needs: abilityNames(scheme.Abilities), Silent: scheme.Silent, Brokers: len(w.Grid.Brokers()),
		// A scheme may make copies without having declared that.
		Duplicates: scheme.Duplicates && w.Failures != nil || w.sawCopies,
	}}
	for i := range w.Scenario.Nodes {
		t.Policies = append(t.Policies, policyTraits(&w.Scenario.Nodes[i].Policy))
	}
	return t
}

func policyTraits(policy *config.Chosen) PolicyTraits {
	return PolicyTraits{Name: policy.Name, Offers: abilityNames(policy.Abilities)}
}
