package config

import (
	"cmp"
	"slices"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/nodes"
)

// NominalState names the frequency state that a node's own speed and powers describe.
const NominalState = "nominal"

// Power is the power of one host. Once resolved, it has either a curve, or all of Idle, Epsilon and Full.
type Power struct {
	Idle    *energy.Watts `key:"idle" min:"0" max:"1e9"`
	Epsilon *energy.Watts `key:"epsilon" min:"0" max:"1e9"`
	Full    *energy.Watts `key:"full" min:"0" max:"1e9"`
	Curve   []Point       `key:"curve" default:"[]"`
	Down    energy.Watts  `key:"down" default:"0" min:"0" max:"1e9"`

	States  []State       `key:"states" default:"[]"`
	State   string        `key:"state"`
	Changes []StateChange `key:"changes" default:"[]"`

	SleepAfter *clock.Duration `key:"sleep_after"`
	Asleep     *energy.Watts   `key:"asleep" min:"0" max:"1e9"`
	Shutdown   *Transition     `key:"shutdown"`
	Boot       *Transition     `key:"boot"`

	Script []nodes.Frequency // the states that the node goes through from time 0; their speeds are factors of its own
}

// A Point is part of a power curve.
type Point struct {
	Load  float64      `key:"load" required:"yes" min:"0" max:"1"`
	Watts energy.Watts `key:"watts" required:"yes" min:"0" max:"1e9"`
}

// A State is a further frequency of a host.
type State struct {
	Name    string        `key:"name" required:"yes"`
	Speed   float64       `key:"speed" required:"yes" min:"0.001" max:"1000"`
	Idle    *energy.Watts `key:"idle" min:"0" max:"1e9"`
	Epsilon *energy.Watts `key:"epsilon" min:"0" max:"1e9"`
	Full    *energy.Watts `key:"full" min:"0" max:"1e9"`
	Curve   []Point       `key:"curve" default:"[]"`
}

// A StateChange is part of a node's script.
type StateChange struct {
	At    clock.Duration `key:"at" required:"yes"`
	State string         `key:"state" required:"yes"`
}

// A Transition is a host's switching off or on.
type Transition struct {
	Time  clock.Duration `key:"time" required:"yes" max:"1d"`
	Watts energy.Watts   `key:"watts" required:"yes" min:"0" max:"1e9"`
}

// Sleep returns nil if the hosts stay on.
func (p *Power) Sleep() *energy.Sleep {
	if p.SleepAfter == nil {
		return nil
	}
	return &energy.Sleep{
		After: *p.SleepAfter, Asleep: *p.Asleep,
		Shutdown: energy.Transition{Takes: p.Shutdown.Time, Power: p.Shutdown.Watts},
		Boot:     energy.Transition{Takes: p.Boot.Time, Power: p.Boot.Watts},
	}
}

func (r *resolver) checkPower(path string, g *NodeGroup) {
	p := g.Power
	nominal := State{NominalState, 1, p.Idle, p.Epsilon, p.Full, p.Curve}
	names := []string{NominalState}
	states := []nodes.Frequency{r.checkState(path, &nominal, g.Cores)}
	p.Epsilon = nominal.Epsilon
	for i := range p.States {
		s, at := &p.States[i], entry(path+".states", i)
		if slices.Contains(names, s.Name) {
			r.reject(at+".name", "the name %q is taken; choose another", s.Name)
		}
		names = append(names, s.Name)
		states = append(states, r.checkState(at, s, g.Cores))
	}
	enter := func(path, name string, at clock.Duration) {
		i := slices.Index(names, name)
		if i < 0 {
			r.reject(path, "there is no state %q; %s", name, Suggest(name, names))
			return
		}
		p.Script = slices.DeleteFunc(p.Script, func(f nodes.Frequency) bool { return f.From == clock.Time(at) })
		p.Script = append(p.Script, states[i])
		p.Script[len(p.Script)-1].From = clock.Time(at)
	}
	enter(path+".state", cmp.Or(p.State, NominalState), 0)
	for i, c := range p.Changes {
		if at := entry(path+".changes", i); i > 0 && c.At <= p.Changes[i-1].At {
			r.reject(at+".at", "this is not after the change before it; list them in order of time")
		} else {
			enter(at+".state", c.State, c.At)
		}
	}
	r.checkSleep(path, g)
}

func (r *resolver) checkState(path string, s *State, cores int) nodes.Frequency {
	const (
		order    = "give idle <= epsilon <= full"
		rounding = 1e-9
	)
	f := nodes.Frequency{Speed: s.Speed, Power: new(energy.Power)}
	switch {
	case !r.sound(path+".idle", path+".epsilon", path+".full", path+".curve"):
	case len(s.Curve) > 0 && (s.Idle != nil || s.Epsilon != nil || s.Full != nil):
		r.reject(path+".curve", "a curve takes the place of idle, epsilon and full; keep one of the two")
	case len(s.Curve) > 0:
		f.Power = r.checkCurve(path+".curve", s.Curve)
	case s.Idle == nil:
		r.reject(path, `"idle" is missing; add it, or give a curve`)
	case s.Full == nil:
		r.reject(path, `"full" is missing; add it, or give a curve`)
	case *s.Full < *s.Idle:
		r.reject(path+".full", "%v W is below the idle power; %s", *s.Full, order)
	case s.Epsilon != nil && *s.Epsilon > *s.Full:
		r.reject(path+".epsilon", "%v W is above the full power; %s", *s.Epsilon, order)
	case s.Epsilon != nil && oneBusy(*s.Epsilon, *s.Full, cores) < *s.Idle-rounding:
		r.reject(path+".epsilon", "one busy core would draw %.6g W, which is below the idle power; %s",
			oneBusy(*s.Epsilon, *s.Full, cores), order)
	default:
		if s.Epsilon == nil {
			s.Epsilon = s.Idle
		}
		f.Power = &energy.Power{Idle: *s.Idle, Epsilon: *s.Epsilon, Full: *s.Full}
	}
	return f
}

// oneBusy returns the power with one core busy, the least that a host with a job draws. It is checked in place of
// epsilon, which is never drawn, and which real platforms have below idle.
func oneBusy(epsilon, full energy.Watts, cores int) energy.Watts {
	return (&energy.Power{Epsilon: epsilon, Full: full}).At(1, max(cores, 1))
}

func (r *resolver) checkCurve(path string, points []Point) *energy.Power {
	first, last := points[0], points[len(points)-1]
	p := &energy.Power{Idle: first.Watts, Epsilon: first.Watts, Full: last.Watts}
	for i, point := range points {
		if !r.sound(entry(path, i)+".load", entry(path, i)+".watts") {
			return p
		}
		if i > 0 && (point.Load <= points[i-1].Load || point.Watts < points[i-1].Watts) {
			r.reject(entry(path, i), "the curve is out of order here; list it by rising load, with watts that never fall")
			return p
		}
		p.Curve = append(p.Curve, energy.Point{Load: point.Load, Power: point.Watts})
	}
	if first.Load != 0 || last.Load != 1 {
		r.reject(path, "the curve runs from load %v to %v; give it points at 0 and at 1", first.Load, last.Load)
	}
	return p
}

func (r *resolver) checkSleep(path string, g *NodeGroup) {
	p := g.Power
	switch {
	case p.SleepAfter == nil: // the other keys may stay, so that a sweep can switch sleep off
	case p.Asleep == nil || p.Shutdown == nil || p.Boot == nil:
		r.reject(path+".sleep_after", "sleep needs asleep, shutdown and boot as well; add them, "+
			"as in \"asleep: 10, shutdown: {time: 30s, watts: 100}, boot: {time: 2m, watts: 150}\"")
	case len(p.Script) > 0 && p.Script[0].Power.Full > 0 && *p.Asleep > p.Script[0].Power.Full:
		r.reject(path+".asleep", "%v W is above the full power; give the watts of one sleeping host", *p.Asleep)
	case g.Policy.Abilities&nodes.SharesCores != 0:
		r.reject(path+".sleep_after", "%s moves jobs between hosts freely, so they cannot sleep; "+
			"remove this key, or use another policy", g.Policy.Name)
	}
}
