package script

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"github.com/gridweave/gridweave/clock"
)

// randomFunctions have the names and the arguments of Python's.
var randomFunctions = map[string]builtin{
	"random": ofActor((*actor).random), "uniform": ofActor((*actor).uniform), "randint": ofActor((*actor).randint),
	"expovariate": ofActor((*actor).expovariate), "choice": ofActor((*actor).choice), "sample": ofActor((*actor).sample),
	"shuffle": ofActor((*actor).shuffle),
}

// stream returns the actor's own random numbers.
func (a *actor) stream() *clock.Stream {
	if a.draws == nil {
		a.draws = clock.NewStream(a.in.grid.Seed, a.in.grid.ActorName(a.id), "script")
	}
	return a.draws
}

func (a *actor) random(c call) (starlark.Value, error) {
	return starlark.Float(a.stream().Float64()), c.unpack()
}

func (a *actor) uniform(c call) (starlark.Value, error) {
	var low, high number
	if err := c.unpack("a", &low, "b", &high); err != nil {
		return nil, err
	}
	return starlark.Float(a.stream().Uniform(float64(low), float64(high))), nil
}

func (a *actor) randint(c call) (starlark.Value, error) {
	var low, high int32
	if err := c.unpack("a", &low, "b", &high); err != nil {
		return nil, err
	}
	if high < low {
		return nil, fmt.Errorf("there is no number from %d to %d; give the lower one first", low, high)
	}
	return starlark.MakeInt(int(low) + a.stream().IntN(int(high)-int(low)+1)), nil
}

func (a *actor) expovariate(c call) (starlark.Value, error) {
	var rate number
	if err := c.unpack("rate", &rate); err != nil {
		return nil, err
	}
	if !(rate > 0) {
		return nil, fmt.Errorf("the rate is %v; give one above 0, which is 1 over the mean", rate)
	}
	return starlark.Float(a.stream().Exponential() / float64(rate)), nil
}

func (a *actor) choice(c call) (starlark.Value, error) {
	var from starlark.Iterable
	if err := c.unpack("from", &from); err != nil {
		return nil, err
	}
	choices := a.in.indexable(from)
	if choices.Len() == 0 {
		return nil, errors.New("there is nothing to choose from; test for that first")
	}
	return choices.Index(a.stream().IntN(choices.Len())), nil
}

// sample shuffles only the places that it draws, so that a few of a million nodes cost no more than a few of ten.
func (a *actor) sample(c call) (starlark.Value, error) {
	var from starlark.Iterable
	var count int
	if err := c.unpack("from", &from, "k", &count); err != nil {
		return nil, err
	}
	choices := a.in.indexable(from)
	if count < 0 || count > choices.Len() {
		return nil, fmt.Errorf("cannot draw %d of %d; draw at most as many as there are, with min", count, choices.Len())
	}
	a.in.charge(count)
	swapped := map[int]int{}
	indexAt := func(place int) int {
		if index, ok := swapped[place]; ok {
			return index
		}
		return place
	}
	drawn := make([]starlark.Value, count)
	for i := range drawn {
		place := i + a.stream().IntN(choices.Len()-i)
		drawn[i] = choices.Index(indexAt(place))
		swapped[place] = indexAt(i)
	}
	return starlark.NewList(drawn), nil
}

func (a *actor) shuffle(c call) (starlark.Value, error) {
	var list *starlark.List
	if err := c.unpack("list", &list); err != nil {
		return nil, err
	}
	a.in.charge(list.Len())
	for i := list.Len() - 1; i > 0; i-- {
		k := a.stream().IntN(i + 1)
		x, y := list.Index(i), list.Index(k)
		if err := cmp.Or(list.SetIndex(i, y), list.SetIndex(k, x)); err != nil {
			return nil, err
		}
	}
	return starlark.None, nil
}

func (in *interpreter) indexable(collection starlark.Iterable) starlark.Indexable {
	if sequence, ok := collection.(starlark.Indexable); ok {
		return sequence
	}
	elements := starlark.Tuple(slices.Collect(starlark.Elements(collection)))
	in.charge(len(elements))
	return elements
}
