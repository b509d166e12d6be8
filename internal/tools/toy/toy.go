// Package toy is a model for testing the engine. It knows nothing of grids.
//
// Players pass balls to each other at random, as in the PHOLD benchmark, with small whole delays
// so that ties abound. What a player does depends on everything it has seen and on the order, so
// any reordering shows in the transcript.
package toy

import (
	"fmt"

	"github.com/gridweave/gridweave/clock"
)

// Lookahead is the least delay of a pass.
const Lookahead = 3 * clock.Microsecond

// A Game is the model's settings.
type Game struct {
	Seed    uint64
	Players int
	Passes  int // for each ball; every player starts with one
}

var kinds = [...]clock.Kind{{Name: "lob", Phase: clock.Query}, {Name: "drive", Phase: clock.Command}}

type ball struct {
	Stroke, Left int
}

func (b ball) Kind() *clock.Kind { return &kinds[b.Stroke] }

// Layout deals the players to shards in turn.
func (g Game) Layout(shards int) *clock.Layout {
	owners := make([]int, g.Players)
	for i := range owners {
		owners[i] = i % shards
	}
	return clock.NewLayout(owners, Lookahead)
}

// Build makes the given players.
func (g Game) Build(ids []clock.ActorID) (players []clock.Actor) {
	for _, id := range ids {
		p := &player{game: g, name: fmt.Sprint("player-", id)}
		p.random = clock.NewStream(g.Seed, p.name, "play")
		p.serve = clock.Time(p.random.IntN(50))
		p.shout = clock.Time(p.random.IntN(50))
		players = append(players, p)
	}
	return players
}

type player struct {
	game   Game
	name   string
	random *clock.Stream
	memory int        // a hash of every ball that it has received, in order
	serve  clock.Time // when it passes its own ball
	shout  clock.Time // when it next sends a background message
}

func (p *player) Name() string { return p.name }

func (p *player) Open(c *clock.Context) {
	c.WakeAt(p.serve)
	c.WakeInBackground(p.shout)
}

func (p *player) Step(c *clock.Context, inbox []clock.Event) {
	for _, e := range inbox {
		b := e.Message.(ball)
		p.memory = (p.memory*31 + int(e.From)*7 + b.Left) % 1_000_003
		if b.Left > 0 {
			c.MarkFinal()
			p.pass(c.Send, b.Left-1)
		}
	}
	if c.Now() == p.serve {
		p.serve = clock.Never
		p.pass(c.Send, p.game.Passes-1)
	}
	// Shouting never stops, so only the rule for background events ends the game.
	if c.Now() == p.shout {
		p.shout += clock.Time(1 + p.random.IntN(40))
		p.pass(c.SendInBackground, 0)
	}
	c.Emit(p.memory)
	p.Open(c)
}

func (p *player) pass(send func(clock.ActorID, clock.Duration, clock.Message), left int) {
	to := clock.ActorID((p.memory + p.random.IntN(p.game.Players)) % p.game.Players)
	send(to, Lookahead+clock.Duration(p.random.IntN(8)), ball{p.random.IntN(len(kinds)), left})
}

func (p *player) Close(c *clock.Context, final clock.Time) { c.Emit(int(final)) }
