package simgrid

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// read puts the elements into a platform, from its second line on.
func read(elements string) ([]*Group, error) {
	return Read(strings.NewReader("<?xml version='1.0' encoding='ISO-8859-1'?><platform>\n" + elements + "</platform>"))
}

func mustRead(t *testing.T, elements string) []*Group {
	t.Helper()
	groups, err := read(elements)
	if err != nil {
		t.Fatal(err)
	}
	return groups
}

// host takes its properties as id=value.
func host(attributes string, props ...string) string {
	text := fmt.Appendf(nil, "<host id='h' %s>", attributes)
	for _, p := range props {
		id, value, _ := strings.Cut(p, "=")
		text = fmt.Appendf(text, "<prop id='%s' value='%s'/>", id, value)
	}
	return string(text) + "</host>"
}

func TestHostsAreGroupedByClusterOrByZoneAndKind(t *testing.T) {
	groups := mustRead(t, `
		<zone id="world">
			<cluster id="rack" radical="0-3, 8" speed="1Gf" core="4"/>
			<cabinet id="rack" radical="1-2" speed="1Gf" core="4"/>
			<zone id="alike">
				<host id="a0" speed="1Gf"/> <host id="a1" speed="1000Mf"/>
				<host id="master_host" speed="5Gf"/>
				<host id="disk" speed="0f"><prop id="role" value="storage"/></host>
				<link id="l" bandwidth="1GBps"/>
			</zone>
			<AS id="mixed">
				<host id="m0" power="1e9"/> <host id="m1" power="1e9" core="2"/> <peer id="m2" power="1e9"/>
				<host id="boss" power="1e9"><prop id="role" value="master"/></host>
			</AS>
		</zone>`)
	var got []string
	for _, g := range groups {
		got = append(got, fmt.Sprintf("%s %dx%d", g.Name, g.Hosts, g.Cores))
	}
	if want := []string{"rack 5x4", "rack#2 2x4", "alike 2x1", "m0 2x1", "m1 1x2"}; !slices.Equal(got, want) {
		t.Errorf("groups %q, want %q", got, want)
	}
}

func TestSpeedsAreInFlopASecond(t *testing.T) {
	for text, want := range map[string]float64{
		"250": 250, "250f": 250, "2flops": 2, "2kf": 2e3, "1e2Mf": 1e8, "2.5Gf": 2.5e9, "3 gigaflops": 3e9, "1Tf": 1e12,
	} {
		if got := mustRead(t, host("speed='"+text+"'"))[0]; got.States[0].Speed != want || got.Metered {
			t.Errorf("%s gives %+v, want the speed %v and no powers", text, got, want)
		}
	}
}

func TestPowersInTheNewAndTheOldForm(t *testing.T) {
	for _, c := range []struct {
		cores, prop string
		want        State
	}{
		{"4", "wattage_per_state=90:120:240", State{1, 90, 120, 240}},
		{"4", "wattage_per_state=90:240", State{1, 90, 90, 240}},
		// One busy core draws 120 W and four draw 240 W, so each adds 40 W to an epsilon of 80 W.
		{"4", "watt_per_state=70:120:240", State{1, 70, 80, 240}},
		{"1", "watt_per_state=70:120:240", State{1, 70, 240, 240}},
	} {
		got := mustRead(t, host("speed='1' core='"+c.cores+"'", c.prop, "wattage_off=9.5"))[0]
		if got.States[0] != c.want || !got.Metered || got.Off != 9.5 {
			t.Errorf("%s on %s cores gives %+v, want %+v", c.prop, c.cores, got, c.want)
		}
	}
}

func TestStatesForSleepingDoNotCompute(t *testing.T) {
	// State 2 is listed nowhere as one for sleeping, but is too slow to be anything else.
	sleeper := func(asleep string) string {
		return host("speed='2Gf,1Gf,1f,1Gf,0.5f,0.25f' pstate='1'", "sleep_pstates=3:4:5",
			"wattage_per_state=90:200,80:150,5:5,"+asleep+",100:100,125:125")
	}
	g := mustRead(t, sleeper("10:10")+sleeper("10:10"))[0]
	for state, want := range []bool{true, true, false, false, false, false} {
		if g.Computes(state) != want {
			t.Errorf("Computes(%d) is %v", state, !want)
		}
	}
	want := []State{{1e9, 10, 10, 10}, {0.5, 100, 100, 100}, {0.25, 125, 125, 125}}
	if g.Initial != 1 || !g.SleepsAlike || !slices.Equal(g.Sleeping(), want) {
		t.Errorf("group %+v sleeps by %v", g, g.Sleeping())
	}
	if g := mustRead(t, sleeper("10:10")+sleeper("20:20"))[0]; g.Hosts != 2 || g.SleepsAlike {
		t.Errorf("hosts that differ only while asleep give %+v", g)
	}
}

func TestAStateThatIsNotUsedMayHaveNoSpeed(t *testing.T) {
	g := mustRead(t, host("speed='1Gf,0f' pstate='0'", "wattage_per_state=90:200,120:120"))[0]
	if g.States[0] != (State{1e9, 90, 90, 200}) || !g.Computes(0) || g.Computes(1) {
		t.Errorf("group %+v", g)
	}
	g = mustRead(t, host("speed='1Gf,0f,0.5f,0.25f'", "sleep_pstates=1:2:3"))[0]
	if want := []State{{}, {Speed: 0.5}, {Speed: 0.25}}; !slices.Equal(g.Sleeping(), want) {
		t.Errorf("it sleeps by %v, want %v", g.Sleeping(), want)
	}
}

func TestAWholeNumberMayHaveAPoint(t *testing.T) {
	for attributes, want := range map[string][2]int{
		"pstate='0.0'": {0, 1}, "pstate='1.0' core='10.00'": {1, 10}, "pstate=' 1 ' core='10'": {1, 10},
	} {
		if g := mustRead(t, host("speed='2Gf,1Gf' "+attributes))[0]; [2]int{g.Initial, g.Cores} != want {
			t.Errorf("%s gives the state %d and %d cores, want %v", attributes, g.Initial, g.Cores, want)
		}
	}
}

func TestAMistakeNamesItsLineAndCause(t *testing.T) {
	for element, want := range map[string]string{
		host("speed='fast'"):                            `host "h": "fast" is not a speed`,
		host("speed='0Gf'"):                             "not a speed",
		host("speed='1' core='0'"):                      "a whole number from 1",
		host("speed='1' pstate='1'"):                    "no state that computes",
		host("speed='1,1' pstate='0.5'"):                "no state that computes",
		host("speed='1,0' pstate='1'"):                  "not a speed for the state in which it starts",
		host("speed='1,1,0,1'", "sleep_pstates=1:2:3"):  "would never end",
		host("speed='1' cores='4'"):                     "no attribute cores; write core",
		host("speed='2,1' Pstate='1'"):                  "no attribute Pstate; write pstate",
		host("speed='1' core='4' core='2'"):             "core is given twice",
		host("speed='1'", "wattage_per_state=90:200,5"): "write a point for decimals",
		"<Cluster speed='1' radical='0-3'/>":            "no element Cluster; write cluster",
		host("speed='1' state='OFF'"):                   "its state is not read",
		host("speed='1' availability='0.5'"):            "its availability is not read",
		host("speed='1' speed_file='load.txt'"):         "its speed_file is not read",
		host("speed='1,1,1'", "sleep_pstates=1:2"):      "not in threes",
		host("speed='1'", "sleep_pstates=a:b:c"):        "not a list of states",
		host("speed='2,1'", "wattage_per_state=1:2"):    "2 speeds and 1 powers",
		host("speed='1'", "wattage_per_state=1"):        "not two or three values",
		host("speed='1'", "wattage_per_state=1:high"):   `"high" is not a number`,
		host("speed='1'", "wattage_off=low"):            `"low" is not a number`,
		"<cluster speed='1' radical='3-1'/>":            "runs backwards",
		"<cluster speed='1' radical='0-16777216'/>":     "more than 16777216 hosts",
		"<cluster speed='1' radical='a-b'/>":            "not a list of numbers and ranges",
		"<include file='more.xml'/>":                    "paste its hosts in",
		"<trace_connect kind='HOST_AVAIL' trace='up'/>": "a trace of availability",
		"<zone></host>":                                 "not valid XML",
	} {
		_, err := read(host("speed='1' state='ON' availability='1.0'") + "\n" + element + "\n")
		if failure, ok := errors.AsType[*Error](err); !ok || failure.Line != 3 || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %+v, want %s on line 3", element, failure, want)
		}
	}
}

func TestAPlatformNeedsAHostThatRunsJobs(t *testing.T) {
	if _, err := read(host("speed='1'", "role=master")); err == nil || !strings.Contains(err.Error(), "no host that runs jobs") {
		t.Errorf("error %v", err)
	}
}
