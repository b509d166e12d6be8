package external

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/clock"
)

const (
	executeJob  = "EXECUTE_JOB"
	rejectJob   = "REJECT_JOB"
	callMeLater = "CALL_ME_LATER"
)

// members lists the data of each event that a scheduler may send. All of them are required.
var members = map[string][]string{
	executeJob:  {"job_id", "alloc"},
	rejectJob:   {"job_id"},
	callMeLater: {"timestamp"},
}

// A decision is an event from the scheduler.
type decision struct {
	at         clock.Time
	kind       string
	job, alloc string
	call       clock.Time // when the scheduler asks to be called
}

type rawEvent struct {
	Timestamp *float64
	Type      string
	Data      map[string]any
}

// readReply returns the decisions in order, and the time at which the scheduler has made them all.
func readReply(text []byte, asked clock.Time) (decisions []decision, done clock.Time, err error) {
	var reply struct {
		Now    *float64
		Events []rawEvent
	}
	if json.Unmarshal(text, &reply) != nil || reply.Now == nil || reply.Events == nil {
		const form = `{"now": 1.0, "events": [{"timestamp": 1.0, "type": "...", "data": {...}}]}`
		return nil, 0, fmt.Errorf("answered %.200q; a reply is JSON of the form %s", text, form)
	}
	done, ok := readTime(*reply.Now, asked)
	if !ok {
		return nil, 0, fmt.Errorf("answered with now = %v; that must be from the request's %v on, and within %v",
			*reply.Now, asked, clock.MaxInput)
	}
	last := asked
	for _, e := range reply.Events {
		d, err := e.read(last, done)
		if err != nil {
			return nil, 0, err
		}
		decisions = append(decisions, d)
		last = d.at
	}
	return decisions, done, nil
}

func (e *rawEvent) read(from, to clock.Time) (d decision, _ error) {
	if err := e.checkMembers(); err != nil {
		return d, err
	}
	d.kind = e.Type
	ok := e.Timestamp != nil
	if ok {
		d.at, ok = readTime(*e.Timestamp, from)
	}
	if !ok || d.at > to {
		return d, fmt.Errorf("sent %s without a timestamp from %v to %v; "+
			"events go in order, between the request's now and the reply's", e.Type, from, to)
	}
	if e.Type != callMeLater {
		d.job, _ = e.Data["job_id"].(string)
		d.alloc, _ = e.Data["alloc"].(string)
		return d, nil
	}
	call, _ := e.Data["timestamp"].(float64)
	d.call, ok = readTime(call, d.at)
	if !ok || call <= *e.Timestamp {
		return d, fmt.Errorf("asked at %v to be called at %v; that must be later, and within %v", d.at, call, clock.MaxInput)
	}
	d.call = max(d.call, d.at+1) // rounding must not stop the clock
	return d, nil
}

func (e *rawEvent) checkMembers() error {
	wanted, supported := members[e.Type]
	if !supported {
		return fmt.Errorf("sent the event %.60q, which is not supported; use a scheduler that sends only %s, %s and %s",
			e.Type, executeJob, rejectJob, callMeLater)
	}
	for _, name := range slices.Sorted(maps.Keys(e.Data)) {
		if !slices.Contains(wanted, name) {
			return fmt.Errorf("sent %s with %.60q, which is not supported; send only %s",
				e.Type, name, strings.Join(wanted, " and "))
		}
	}
	for _, name := range wanted {
		_, ok := e.Data[name].(string)
		kind := "string"
		if name == "timestamp" {
			_, ok = e.Data[name].(float64)
			kind = "number"
		}
		if !ok {
			return fmt.Errorf("sent %s without its data's %s; give it as a %s", e.Type, name, kind)
		}
	}
	return nil
}

// readTime rounds to the microsecond, and reports whether the time is in range and not before earliest.
func readTime(seconds float64, earliest clock.Time) (clock.Time, bool) {
	// A scheduler's JSON parser may lose the last bits of a large time, so a time that close to earliest is earliest.
	if math.Abs(seconds-earliest.Seconds()) <= float64(earliest.Seconds()*0x1p-50) {
		return earliest, true
	}
	if seconds < 0 || seconds > clock.MaxInput.Seconds() {
		return 0, false
	}
	t := clock.Time(math.Round(seconds * float64(clock.Second)))
	return t, t >= earliest
}

// readAlloc lists the resources of an interval set, such as "0-3 7". There must be count of them, all below existing.
func readAlloc(text string, count, existing int) (resources []int, _ error) {
	for interval := range strings.FieldsSeq(text) {
		from, to, isRange := strings.Cut(interval, "-")
		if !isRange {
			to = from
		}
		first, badFirst := strconv.Atoi(from)
		last, badLast := strconv.Atoi(to)
		if badFirst != nil || badLast != nil || last < first {
			return nil, fmt.Errorf("that is no interval set; write one as in %q", "0-3 7")
		}
		if last >= existing {
			return nil, fmt.Errorf("there is no resource %d; use 0 to %d", last, existing-1)
		}
		for r := first; r <= last && len(resources) <= count; r++ {
			resources = append(resources, r)
		}
	}
	if len(resources) != count {
		return nil, fmt.Errorf("its res is %d; give it exactly so many resources", count)
	}
	return resources, nil
}
