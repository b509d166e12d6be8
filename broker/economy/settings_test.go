package economy

import (
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

func TestAUsersOwnLimitReplacesBothFormsOfTheCommonOne(t *testing.T) {
	common := Settings{Strategy: "cost", Deadline: new(clock.Second), BFactor: new(0.5), Users: []user{
		{Node: "hasty", Strategy: "time", DFactor: new(0.1)},
		{Node: "poor", Budget: new(nodes.Money(7))},
	}}
	if s := common.of("hasty"); s.Strategy != "time" || s.Deadline != nil || *s.DFactor != 0.1 || *s.BFactor != 0.5 {
		t.Errorf("hasty has %+v", s)
	}
	if s := common.of("poor"); s.Strategy != "cost" || *s.Deadline != clock.Second || *s.Budget != 7 || s.BFactor != nil {
		t.Errorf("poor has %+v", s)
	}
	if s := common.of("other"); s.Strategy != "cost" || *s.Deadline != clock.Second || *s.BFactor != 0.5 {
		t.Errorf("a user who is not listed has %+v", s)
	}
}
