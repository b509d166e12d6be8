package script

import (
	"cmp"
	"container/heap"
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
)

// A timer is a call of one of the script's functions at a later time.
type timer struct {
	opaque
	at        clock.Time
	order     uint64         // how many timers the actor had set before
	period    clock.Duration // 0 unless it repeats
	function  *starlark.Function
	args      starlark.Tuple
	cancelled bool
}

var timerFields = []string{"cancel"}

func (*timer) Type() string        { return "timer" }
func (t *timer) String() string    { return "<timer for " + t.function.Name() + ">" }
func (*timer) AttrNames() []string { return slices.Clone(timerFields) }

func (t *timer) Attr(name string) (starlark.Value, error) {
	if name != "cancel" {
		return nil, nil
	}
	return newBuiltin(name, func(c call) (starlark.Value, error) {
		t.cancelled = true
		return starlark.None, c.unpack()
	}), nil
}

// timers is a heap with the earliest first.
type timers struct {
	pending []*timer
	set     uint64 // how many have ever been set
}

func (t *timers) Len() int      { return len(t.pending) }
func (t *timers) Swap(i, j int) { t.pending[i], t.pending[j] = t.pending[j], t.pending[i] }
func (t *timers) Push(x any)    { t.pending = append(t.pending, x.(*timer)) }

func (t *timers) Less(i, j int) bool {
	a, b := t.pending[i], t.pending[j]
	return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.order, b.order)) < 0
}

func (t *timers) Pop() any {
	last := len(t.pending) - 1
	popped := t.pending[last]
	t.pending = slices.Delete(t.pending, last, last+1)
	return popped
}

// next returns when the first timer that has not been cancelled is due, or Never.
func (t *timers) next() clock.Time {
	for t.Len() > 0 && t.pending[0].cancelled {
		heap.Pop(t)
	}
	if t.Len() == 0 {
		return clock.Never
	}
	return t.pending[0].at
}

func (a *actor) after(c call) (starlark.Value, error) { return a.setTimer(c, false) }
func (a *actor) every(c call) (starlark.Value, error) { return a.setTimer(c, true) }

func (a *actor) setTimer(c call, repeats bool) (starlark.Value, error) {
	var seconds starlark.Value
	var function functionArg
	c, rest := c.splitAt(2)
	if err := c.unpack("seconds", &seconds, "function", &function); err != nil {
		return nil, err
	}
	delay, err := toDuration(seconds)
	if err != nil {
		return nil, err
	}
	t := &timer{order: a.timers.set, function: function.Function, args: append(starlark.Tuple{a.self()}, rest...)}
	if err := function.check(len(t.args)); err != nil {
		return nil, err
	}
	if repeats && delay == 0 {
		return nil, errors.New("the period is 0; give at least a microsecond")
	}
	if repeats {
		t.period = delay
	}
	if delay < clock.Forever {
		t.at = a.endpoint.Now().Add(max(delay, clock.Microsecond))
		a.timers.set++
		heap.Push(&a.timers, t)
	}
	return t, a.noteBuiltin()
}

// fireTimers calls the functions of the timers that are due. One that repeats makes up for none that an outage has cost it.
func (a *actor) fireTimers() {
	for now := a.endpoint.Now(); a.timers.next() <= now; {
		t := heap.Pop(&a.timers).(*timer)
		if t.period > 0 {
			t.at = now.Add(t.period - now.Sub(t.at)%t.period)
			heap.Push(&a.timers, t)
			a.noteCall(t.function)
		}
		a.in.run(a, t.function, t.args...)
	}
}

// A functionArg is an argument that must be one of the script's functions, to be called later.
type functionArg struct{ *starlark.Function }

// Unpack implements [starlark.Unpacker].
func (f *functionArg) Unpack(v starlark.Value) error {
	function, ok := v.(*starlark.Function)
	if !ok {
		return fmt.Errorf("got %s, want the name of one of the script's functions, without brackets", v.Type())
	}
	f.Function = function
	return nil
}

// check refuses the function now if the later call would fail, when the line that asked for it is no longer known.
func (f *functionArg) check(arguments int) error {
	if takes(f.Function, arguments) {
		return nil
	}
	return fmt.Errorf("%s has the wrong number of parameters; it will be called with the node or the broker, and %d more",
		f.Name(), arguments-1)
}
