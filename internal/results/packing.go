package results

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/machines/wire"
	"github.com/gridweave/gridweave/nodes"
)

// These are the hand-written codecs of the records that every job causes. A test fails if one leaves out a field.

func packChange(p *wire.Packer, c *nodes.Change) {
	p.Int(int64(c.Busy))
	p.Int(int64(c.Waiting))
	p.Float(float64(c.Power))
	p.Float(float64(c.Spent))
}

func unpackChange(u *wire.Unpacker, c *nodes.Change) {
	c.Busy = int(u.Int())
	c.Waiting = int(u.Int())
	c.Power = energy.Watts(u.Float())
	c.Spent = energy.Joules(u.Float())
}

func packMigration(p *wire.Packer, m *nodes.Migration) {
	packKey(p, &m.Job)
	p.Int(int64(m.From))
	p.Int(int64(m.To))
	p.Int(int64(m.Arrival))
	p.Int(int64(m.Promised))
	p.Bool(m.Early)
	p.Int(int64(m.Data))
}

func unpackMigration(u *wire.Unpacker, m *nodes.Migration) {
	unpackKey(u, &m.Job)
	m.From = clock.ActorID(u.Int())
	m.To = clock.ActorID(u.Int())
	m.Arrival = clock.Time(u.Int())
	m.Promised = clock.Time(u.Int())
	m.Early = u.Bool()
	m.Data = nodes.Bytes(u.Int())
}

func packOutcome(p *wire.Packer, o *nodes.Outcome) {
	packJob(p, o.Job)
	p.Int(int64(o.State))
	p.Text(o.Reason)
	p.Int(int64(o.Start))
	p.Int(int64(o.Finish))
	p.Int(int64(o.AtOrigin))
	p.Int(int64(o.Slowed))
	p.Int(int64(len(o.Cores)))
	for _, r := range o.Cores {
		p.Int(int64(r.First))
		p.Int(int64(r.Count))
	}
	packEnergy(p, &o.Energy)
	p.Text(o.Queue)
}

// unpackOutcome reuses the outcome's job and its list of cores.
func unpackOutcome(u *wire.Unpacker, o *nodes.Outcome) {
	unpackJob(u, o.Job)
	o.State = nodes.State(u.Int())
	o.Reason = u.Text()
	o.Start = clock.Time(u.Int())
	o.Finish = clock.Time(u.Int())
	o.AtOrigin = clock.Duration(u.Int())
	o.Slowed = clock.Duration(u.Int())
	o.Cores = o.Cores[:0]
	for left := u.Int(); left > 0 && u.More(); left-- {
		o.Cores = append(o.Cores, nodes.CoreRange{First: int32(u.Int()), Count: int32(u.Int())})
	}
	unpackEnergy(u, &o.Energy)
	o.Queue = u.Text()
}

// packJob leaves out the run time, which is sealed.
func packJob(p *wire.Packer, j *nodes.Job) {
	packKey(p, &j.Key)
	p.Int(int64(j.Cores))
	p.Int(int64(j.Memory))
	p.Int(int64(j.Estimate))
	p.Int(int64(j.Origin))
	p.Int(int64(j.User))
	p.Int(int64(j.Group))
	p.Int(int64(j.Queue))
	p.Int(int64(j.Migrations))
	p.Int(int64(j.Interruptions))
	p.Int(int64(j.Arrival))
	p.Int(int64(j.Destination))
	p.Int(int64(j.Recalls))
	p.Int(int64(j.Bag.Number))
	p.Int(int64(j.Bag.Tasks))
	p.Int(int64(j.Bag.Estimate))
}

func unpackJob(u *wire.Unpacker, j *nodes.Job) {
	unpackKey(u, &j.Key)
	j.Cores = int(u.Int())
	j.Memory = nodes.Bytes(u.Int())
	j.Estimate = clock.Duration(u.Int())
	j.Origin = clock.ActorID(u.Int())
	j.User = int32(u.Int())
	j.Group = int32(u.Int())
	j.Queue = int32(u.Int())
	j.Migrations = int32(u.Int())
	j.Interruptions = int32(u.Int())
	j.Arrival = clock.Time(u.Int())
	j.Destination = clock.ActorID(u.Int())
	j.Recalls = int32(u.Int())
	j.Bag.Number = int32(u.Int())
	j.Bag.Tasks = int32(u.Int())
	j.Bag.Estimate = clock.Duration(u.Int())
}

func packKey(p *wire.Packer, k *nodes.Key) {
	p.Int(int64(k.Submit))
	p.Int(int64(k.Workload))
	p.Int(k.Position)
}

func unpackKey(u *wire.Unpacker, k *nodes.Key) {
	k.Submit = clock.Time(u.Int())
	k.Workload = int32(u.Int())
	k.Position = u.Int()
}

func packEnergy(p *wire.Packer, e *energy.Job) {
	p.Float(float64(e.Consumed))
	p.Float(float64(e.Attributed))
	p.Float(float64(e.Dynamic))
	p.Float(float64(e.Carbon))
	p.Float(float64(e.Cost))
}

func unpackEnergy(u *wire.Unpacker, e *energy.Job) {
	e.Consumed = energy.Joules(u.Float())
	e.Attributed = energy.Joules(u.Float())
	e.Dynamic = energy.Joules(u.Float())
	e.Carbon = energy.Grams(u.Float())
	e.Cost = energy.Money(u.Float())
}
