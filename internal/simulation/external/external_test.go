package external

import (
	"fmt"
	"math"
	"testing"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/nodes"
)

func TestALateTimeSurvivesAnInexactEcho(t *testing.T) {
	const asked clock.Time = 1_700_000_000_000_001
	sent, err := seconds(asked).Float64()
	if err != nil {
		t.Fatal(err)
	}
	ulp := math.Nextafter(sent, math.Inf(1)) - sent
	for echo, want := range map[float64]clock.Time{sent - 3*ulp: asked, sent + 3*ulp: asked, sent + 5e-6: asked + 5} {
		if got, ok := readTime(echo, asked); got != want || !ok {
			t.Errorf("%.7f was read as %v (%v), want %v", echo, got, ok, want)
		}
	}
}

func TestACallWithinTheMicrosecondComesAtTheNext(t *testing.T) {
	const reply = `{"now": 0, "events": [{"timestamp": 0, "type": "CALL_ME_LATER", "data": {"timestamp": 1e-9}}]}`
	got, _, err := readReply([]byte(reply), 0)
	if err != nil || got[0].call != 1 {
		t.Errorf("decisions %+v, error %v", got, err)
	}
}

func TestAJobThatComesAgainGetsAnotherID(t *testing.T) {
	names := []string{"w0!1", "w0!1#2"}
	p := New(Settings{}).(*policy)
	p.session = &session{jobName: func(k nodes.Key) string { return names[k.Position] }}
	var ids []string
	for _, position := range []int64{0, 1, 0} {
		ids = append(ids, p.newID(nodes.Key{Position: position}))
	}
	if got := fmt.Sprint(ids); got != "[w0!1 w0!1#2 w0!1#3]" {
		t.Error(got)
	}
}
