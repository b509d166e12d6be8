package config

import (
	"slices"
	"strings"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

// A Catalog is the policies and brokering schemes that a scenario may name.
type Catalog struct {
	Policies, Schemes []Choice
}

// A Choice is one policy or scheme.
type Choice struct {
	Name    string
	Aliases []string
	// NewSettings returns a pointer to an empty struct whose tagged fields are the choice's own
	// keys. docs/library.md lists the tags.
	NewSettings func() any

	Traits
	// Refine changes the traits by what the settings say. It may be nil.
	Refine func(t *Traits, settings any)
}

// IsCalled reports whether a name is the choice's own or one of its aliases.
func (c *Choice) IsCalled(name string) bool {
	return c.Name == name || slices.Contains(c.Aliases, name)
}

// Traits is all that the simulator may know of a policy or a scheme. Nothing goes by their names, so one
// that a user adds is simulated exactly as a built-in one is. A function is nil if there is nothing to ask.
type Traits struct {
	// Abilities is what a policy offers, or what a scheme needs of every policy.
	Abilities nodes.Abilities

	// These are a policy's.
	Checkpoints bool // a preempted job may keep some of its work
	CheckSpec   func(*nodes.Spec) error
	Admission   func(*nodes.Spec) nodes.Admission

	// These are a scheme's.
	Outside         bool           // it is not built in, so nothing vouches that it reports its decisions
	Silent          bool           // it has promised to send no message
	ListsNoMessages bool           // its nodes are then taken to work alone, although it may send
	HasBrokers      bool           // it has actors that are no nodes
	Central         bool           // the scenario may place its first broker
	Objectives      bool           // it can place by energy, carbon or price
	Defers          bool           // it can start a job later for the sake of an objective
	HandsOn         bool           // it deals with the waiting jobs of a node that leaves
	OneCore         bool           // it cannot place a job that takes more than one core
	RandomTies      bool           // it breaks ties at random, whatever the scenario says
	Duplicates      bool           // it meets outages by running a job again, perhaps while that still runs
	Tick            clock.Duration // unless this is 0, it sends unprompted only at its multiples
	Params          []string       // the parameters that its script declares; nil unless it is a script
	Ignores         func(key string) bool
	CheckGrid       func(*nodes.Grid) error
}

// Chosen is a choice with the settings that the scenario gives it. Its traits are those under these settings.
type Chosen struct {
	Choice
	Settings any

	declared nodes.Abilities // its abilities before the settings had their say
	dormant  []field         // the settings that the scenario gives for other choices
}

// resolveTraits asks the settings of the block at a path for the traits, unless there is a mistake in them.
func (r *resolver) resolveTraits(path string, c *Chosen) {
	c.declared = c.Abilities
	if c.Refine == nil {
		return
	}
	for _, f := range settingsFields(c.Settings) {
		key := path + "." + f.key
		for failed := range r.failed {
			if failed == key || strings.HasPrefix(failed, key+".") {
				return
			}
		}
	}
	r.load(path, c)
	c.Refine(&c.Traits, c.Settings)
}

// checkScheme refuses a group of nodes that the brokering scheme cannot work with.
func (r *resolver) checkScheme(path string, g *NodeGroup) {
	scheme := r.Brokering.Scheme
	needs, offers := scheme.Abilities, implied(g.Policy.Abilities)
	unable := needs&^offers != 0
	unordered := g.Ties == nodes.PerEvent && !scheme.ListsNoMessages
	// A lone node's own policy decides everything, unless the scheme plans its reservations or defers its jobs.
	needless := offers&nodes.Reserves == 0 && !r.Brokering.Defers()
	if (unable || unordered || needless) && r.dropDefaultScheme() {
		return
	}
	schemes := namesOf(r.catalog.Schemes, func(c Choice) bool { return c.Name != scheme.Name && c.Abilities&^offers == 0 })
	if unable && needs&^g.Policy.declared == 0 {
		r.reject(path+".policy", "%s brokering cannot work with the settings of this policy; remove them (such as depth), "+
			"or use a brokering kind that can do without: %s", scheme.Name, schemes)
	} else if unable {
		policies := namesOf(r.catalog.Policies, func(c Choice) bool { return needs&^implied(c.Abilities) == 0 })
		r.reject(path+".policy", "%s brokering cannot work with %s; use the policy %s, or a brokering kind that can: %s",
			scheme.Name, g.Policy.Name, policies, schemes)
	}
	if unordered {
		r.reject(path+".ties", "per-event is only for nodes that work alone; use instant, or set brokering.kind to %s",
			r.silentScheme().Name)
	}
}

// implied adds to a policy's abilities those that follow from them. Reservations for all jobs are a forecast.
func implied(offers nodes.Abilities) nodes.Abilities {
	if offers&nodes.Reserves != 0 {
		return offers | nodes.Predicts
	}
	return offers
}

// policiesThatOffer lists the policies that offer any of some abilities.
func (r *resolver) policiesThatOffer(wanted nodes.Abilities) string {
	return namesOf(r.catalog.Policies, func(c Choice) bool { return c.Abilities&wanted != 0 })
}

// dropDefaultScheme gives a lone node the silent scheme, if the scenario names none, and reports whether it did.
// Whoever simulates one cluster should not have to switch off a scheme that they never chose.
func (r *resolver) dropDefaultScheme() bool {
	if _, named := nearest(r.decoder.scenario.root, "brokering.kind"); named || len(r.Names) > 1 {
		return false
	}
	silent := r.silentScheme()
	r.Brokering.Scheme = Chosen{Choice: silent, Settings: silent.NewSettings()}
	return true
}

// silentScheme returns the first scheme that sends nothing. Every catalog has one, since the built-in ones come first.
func (r *resolver) silentScheme() Choice {
	return r.catalog.Schemes[slices.IndexFunc(r.catalog.Schemes, func(c Choice) bool { return c.Silent })]
}

func namesOf(choices []Choice, wanted func(Choice) bool) string {
	var names []string
	for _, c := range choices {
		if wanted(c) {
			names = append(names, c.Name)
		}
	}
	return strings.Join(names, ", ")
}
