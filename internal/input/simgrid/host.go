package simgrid

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// A Host has its states in SimGrid's order, those for sleeping included.
type Host struct {
	Cores   int
	States  []State
	Initial int     // the index of the state in which it starts
	Metered bool    // whether the file gives its states' powers
	Off     float64 // watts while it is off
	Sleep   []int   // triples of states: asleep, switching off, switching on
}

// A State is a speed in flop a second, and three powers in watts.
type State struct {
	Speed, Idle, Epsilon, Full float64
}

// slowest is the least speed of a state that computes, as a share of the initial state's.
const slowest = 0.001

// Computes reports whether jobs can run in a state. A very slow state is taken to be for sleeping, since
// sleep_pstates does not always list it.
func (h *Host) Computes(state int) bool {
	return !slices.Contains(h.Sleep, state) && h.States[state].Speed >= slowest*h.States[h.Initial].Speed
}

// Sleeping returns the first way of sleeping: asleep, switching off and switching on. It is nil if there is none.
func (h *Host) Sleeping() []State {
	if len(h.Sleep) == 0 || slices.Max(h.Sleep[:3]) >= len(h.States) {
		return nil
	}
	return []State{h.States[h.Sleep[0]], h.States[h.Sleep[1]], h.States[h.Sleep[2]]}
}

// kind returns a key that is equal for hosts that are alike while they are awake.
func (h *Host) kind() string {
	kind := fmt.Appendln(nil, h.Cores, h.Initial, h.Off)
	for i, s := range h.States {
		if h.Computes(i) {
			kind = fmt.Appendln(kind, i, s)
		}
	}
	return string(kind)
}

// checkSteady refuses the attributes that would slow or stop a host during a run.
func (e *element) checkSteady() error {
	for _, a := range e.Others {
		share, _ := sheet.Number(a.Value)
		switch name := a.Name.Local; {
		case a.Value == "":
		case name == "state" && a.Value != "ON", name == "availability" && share != 1, strings.HasSuffix(name, "_file"):
			return fmt.Errorf("its %s is not read; remove it, and give outages or a power script in the scenario", name)
		}
	}
	return nil
}

func (e *element) host() (h Host, err error) {
	h.Cores, err = parseWhole(cmp.Or(e.Cores, "1"))
	if err != nil || h.Cores < 1 {
		return h, fmt.Errorf("core is %.20q; write a whole number from 1", e.Cores)
	}
	for text := range strings.SplitSeq(cmp.Or(e.Speed, e.Power), ",") {
		speed, err := parseSpeed(strings.TrimSpace(text))
		if err != nil {
			return h, err
		}
		h.States = append(h.States, State{Speed: speed})
	}
	isSeparator := func(r rune) bool { return r == ':' || r == ',' || r == ' ' }
	for _, text := range strings.FieldsFunc(e.prop("sleep_pstates"), isSeparator) {
		state, err := strconv.Atoi(text)
		if err != nil || state < 0 {
			return h, errors.New("sleep_pstates is not a list of states; write it like 3:4:5")
		}
		h.Sleep = append(h.Sleep, state)
	}
	h.Initial, err = parseWhole(cmp.Or(e.PState, "0"))
	if err != nil || h.Initial < 0 || h.Initial >= len(h.States) || !h.Computes(h.Initial) || len(h.Sleep)%3 != 0 {
		return h, errors.New("pstate is no state that computes, or sleep_pstates is not in threes; correct it")
	}
	if err := h.checkSpeeds(); err != nil {
		return h, err
	}
	if h.Off, err = sheet.Number(cmp.Or(e.prop("wattage_off"), e.prop("watt_off"), "0")); err != nil {
		return h, fmt.Errorf("wattage_off: %w; write watts", err)
	}
	if watts := cmp.Or(e.prop("wattage_per_state"), e.prop("watt_per_state"), e.prop("power_per_state")); watts != "" {
		h.Metered = true
		err = h.readPowers(strings.Split(watts, ","), e.prop("wattage_per_state") == "")
	}
	return h, err
}

// checkSpeeds allows a speed of 0 only in a state in which nothing has to finish.
func (h *Host) checkSpeeds() error {
	if h.States[h.Initial].Speed == 0 {
		return errors.New("0 is not a speed for the state in which it starts; raise it, or choose another pstate")
	}
	if sleep := h.Sleeping(); sleep != nil && min(sleep[1].Speed, sleep[2].Speed) == 0 {
		return errors.New("at a speed of 0, switching off or on would never end; write 0.1f for a switch of 10 s")
	}
	return nil
}

// readPowers reads an entry for each state. In the old form, the middle value is the power with one core busy.
func (h *Host) readPowers(entries []string, old bool) error {
	// Spare entries do no harm, unless they are the decimals after a comma.
	for _, spare := range entries[min(len(h.States), len(entries)):] {
		if strings.TrimSpace(spare) != "" && !strings.Contains(spare, ":") {
			return fmt.Errorf("the comma before %.40q ends the power; write a point for decimals", spare)
		}
	}
	for i := range h.States {
		switch {
		case i < len(entries):
		case !slices.Contains(h.Sleep, i) || slices.Contains(h.Sleep[:3], i):
			return fmt.Errorf("it has %d speeds and %d powers; give a power for each", len(h.States), len(entries))
		default:
			continue // only the first way of sleeping is used
		}
		var watts []float64
		for text := range strings.SplitSeq(entries[i], ":") {
			w, err := sheet.Number(strings.TrimSpace(text))
			if err != nil {
				return fmt.Errorf("wattage_per_state: %w; write it like 90:120:240", err)
			}
			watts = append(watts, w)
		}
		if len(watts) != 2 && len(watts) != 3 {
			return fmt.Errorf("the power %.40q is not two or three values; write it like 90:120:240", entries[i])
		}
		s := &h.States[i]
		s.Idle = watts[0]
		s.Epsilon = watts[len(watts)-2]
		s.Full = watts[len(watts)-1]
		switch {
		case old && h.Cores == 1:
			s.Epsilon = s.Full
		case old && len(watts) == 3:
			s.Epsilon -= (s.Full - s.Epsilon) / float64(h.Cores-1)
		}
	}
	return nil
}

var (
	speedText = regexp.MustCompile(
		`^([\d.]+(?:[eE][-+]?\d\d?)?)\s*(?:([kMGTPEZY])?f|(kilo|mega|giga|tera|peta|exa|zeta|yotta)?flops)?$`)
	// prefixes has two spellings for each power of 1000, in rising order.
	prefixes = strings.Fields("k kilo M mega G giga T tera P peta E exa Z zeta Y yotta")
)

var zeroDecimals = regexp.MustCompile(`\.0*$`)

// parseWhole also takes a whole number with a point, since SimGrid's DTD gives pstate the default "0.0".
func parseWhole(text string) (int, error) {
	return strconv.Atoi(zeroDecimals.ReplaceAllString(strings.TrimSpace(text), ""))
}

func parseSpeed(text string) (float64, error) {
	if parts := speedText.FindStringSubmatch(text); parts != nil {
		speed, err := strconv.ParseFloat(parts[1], 64)
		for range (slices.Index(prefixes, parts[2]+parts[3]) + 2) / 2 {
			speed *= 1000
		}
		if err == nil {
			return speed, nil
		}
	}
	return 0, fmt.Errorf("%.40q is not a speed; write it like 2.5Gf", text)
}
