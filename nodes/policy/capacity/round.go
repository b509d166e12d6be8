package capacity

import "slices"

// rules are the settings of a round.
type rules struct {
	roundLimit, naturalTermination, deadZone, masterShare float64
	balance, conservative                                 bool
}

// withoutSlack returns the rules that leave no part of a debt uncollected, but for the limit of one round.
func (r rules) withoutSlack() rules {
	r.naturalTermination = 1
	r.deadZone = 0
	return r
}

// A container is something that runs and can be taken away: here, a job.
type container struct {
	size amount
	// master marks one that coordinates others, and goes last. Hadoop's applications have one. A job has none.
	master bool
	id     int
}

// A victim is a container that a round has selected.
type victim struct {
	container
	leaf      *tally
	balancing bool // whether the balance pass selected it
}

// A round is one decision on what to take from the queues that hold more than they ought.
type round struct {
	rules
	total calculator // its reference is all that the node has
	// containers returns those of a leaf, the newest first.
	containers func(leaf *tally) []container

	allowance amount // what this round may still select
	balancing bool   // whether the balance pass is under way
	victims   []victim
}

// selectVictims returns the containers to take away. Of the queues it changes only what a round works out.
func (r *round) selectVictims(root *tally) []victim {
	r.allowance = r.total.reference.scale(f32(r.roundLimit))
	r.victims = nil
	root.survey(r.total)
	root.ideal = root.guaranteed
	r.pass(root, false)
	if r.balance {
		r.pass(root, true)
	}
	return r.victims
}

func (r *round) pass(root *tally, balancing bool) {
	r.balancing = balancing
	r.assign(root)
	r.collect(root)
}

// exposed reports whether a leaf may be asked for anything.
func (r *round) exposed(leaf *tally) bool {
	return leaf.preemptable && r.total.exceeds(leaf.used, leaf.guaranteed.scale(1+r.deadZone))
}

// collect selects victims for the debts of the leaves below a queue, the masters last.
func (r *round) collect(q *tally) {
	for _, child := range q.children {
		r.collect(child)
	}
	if q.children != nil || !r.exposed(q) || !q.debt.anyPositive() {
		return
	}
	need, selected := r.owed(q)
	var masters []container
	var held amount
	for _, c := range r.containers(q) {
		switch {
		case selected[c.id]:
		case c.master:
			masters = append(masters, c)
			held = held.plus(c.size)
		default:
			r.try(q, c, &need)
		}
	}
	for _, c := range masters {
		if r.total.exceeds(held, q.guaranteed.scale(f32(r.masterShare))) && r.try(q, c, &need) {
			held = held.minus(c.size)
		}
	}
}

// owed returns the part of a leaf's debt to collect now, less what the first pass has selected.
func (r *round) owed(leaf *tally) (need amount, selected map[int]bool) {
	need = leaf.debt
	if r.total.positive(need) {
		for d := range need {
			part := float64(float64(need[d]) * r.naturalTermination)
			if r.total.dominant {
				part = f32(part)
			}
			need[d] = r.total.round(part)
		}
	}
	for _, v := range r.victims {
		if v.leaf != leaf {
			continue
		}
		if selected == nil {
			selected = map[int]bool{}
		}
		selected[v.id] = true
		// The test is strict, so the balance pass takes one too many, as Hadoop's own tests expect.
		if r.total.exceeds(need, v.size) {
			need = need.minus(v.size)
		}
	}
	return need, selected
}

// try selects a container if that repays some of a need and the round's allowance covers it.
func (r *round) try(leaf *tally, c container, need *amount) bool {
	helps := minEach(*need, c.size).anyPositive()
	if r.conservative {
		owed := *need
		for d, whole := range r.total.reference {
			if whole == 0 {
				owed[d] = 1 // A resource that the node lacks must not count as repaid.
			}
		}
		helps = slices.Min(owed[:]) > 0
	}
	if !helps || !c.size.within(&r.allowance) {
		return false
	}
	*need = need.minus(c.size)
	r.allowance = r.allowance.minus(c.size)
	r.victims = append(r.victims, victim{c, leaf, r.balancing})
	return true
}
