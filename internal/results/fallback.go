package results

// The first folders of format 1 store neither traits nor a list of the scheme's tables. For those alone,
// both follow from the names of the schemes and policies that were built in.

// schemeTables lists the files that the run's scheme may have written.
func (r *Run) schemeTables() []string {
	if r.Tables == nil {
		return []string{LedgerFile, UsersFile}
	}
	return r.Tables
}

// traitsByName infers the traits from the names in the scenario. It fills in only those that readers of a folder use.
func (s *Stored) traitsByName(setup *Setup, nodeCount int) *Traits {
	t := &Traits{Scheme: SchemeTraits{
		Name:       setup.Brokering.Kind,
		Silent:     setup.Brokering.Kind == "local",
		Duplicates: setup.Brokering.Kind == "central-capacity" && s.Has(OutagesFile),
	}}
	if s.Has(UsersFile) {
		t.Scheme.Brokers = nodeCount
	} else if setup.Brokering.At != "" {
		t.Scheme.Brokers = 1
	}
	for _, group := range setup.Nodes {
		policy := PolicyTraits{Name: group.Policy}
		if group.Policy == "time-shared" {
			policy.Offers = []Ability{sharesCores}
		}
		t.Policies = append(t.Policies, policy)
	}
	return t
}
