package capacity

import "slices"

// rules are the settings of a round.
type rules struct {
	roundLimit, naturalTermination, deadZone, masterShare float64
	balance, conservative                                 bool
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
	balancing bool // by the balance pass
}

// A round is one decision on what to take from the queues that hold more than they ought.
type round struct {
	rules
	total calculator // whose reference is all that the node has
	// containers returns those of a leaf, the newest first.
	containers func(leaf *tally) []container

	allowance amount
	balancing bool
	victims   []victim
}

// selectVictims changes nothing of the queues but their ideals and debts.
func (r *round) selectVictims(root *tally) []victim {
	r.allowance, r.victims = r.total.reference.scale(f32(r.roundLimit)), nil
	root.survey(r.total)
	root.ideal = root.guaranteed
	for _, r.balancing = range []bool{false, true} {
		if !r.balancing || r.balance {
			r.assign(root)
			r.collect(root)
		}
	}
	return r.victims
}

// exposed reports whether a leaf may be asked for anything.
func (r *round) exposed(leaf *tally) bool {
	return leaf.preemptable && r.total.exceeds(leaf.used, leaf.guaranteed.scale(1+r.deadZone))
}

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
			masters, held = append(masters, c), held.plus(c.size)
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
	if need = leaf.debt; r.total.positive(need) {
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
		// The test is strict, so the balance pass takes one too many, as Hadoop's own tests expect.
		if selected[v.id] = true; r.total.exceeds(need, v.size) {
			need = need.minus(v.size)
		}
	}
	return need, selected
}

func (r *round) try(leaf *tally, c container, need *amount) bool {
	helps := lo(*need, c.size).anyPositive()
	if r.conservative {
		owed := *need
		for d, whole := range r.total.reference {
			if whole == 0 {
				owed[d] = 1 // there is no such resource
			}
		}
		helps = slices.Min(owed[:]) > 0
	}
	if !helps || !c.size.within(&r.allowance) {
		return false
	}
	*need, r.allowance = need.minus(c.size), r.allowance.minus(c.size)
	r.victims = append(r.victims, victim{c, leaf, r.balancing})
	return true
}
