package story

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gridweave/gridweave/clock"
)

// A Line is one thing that happened in a run.
type Line struct {
	At   clock.Time // for a message, when it was sent; Never for what happens as the run closes
	Kind LineKind

	// Peer is a message's receiver or a link's other end. In any other line it is the same as Actor.
	// A link's end may be a relay, and those are numbered after all the actors.
	Actor, Peer clock.ActorID

	Subject string // a message's kind or a job's name
	Detail  string // a message's content, what was printed, how late a job is, or why a job was interrupted or given up

	// These times are set only in a MessageLine. Handled is Never if the receiver did not get to the message.
	Left, Arrived, Handled clock.Time

	stage   stage
	counter uint64 // how many messages the actor had sent before this message or print
}

// A LineKind says what happened.
type LineKind uint8

// The kinds of line.
const (
	MessageLine LineKind = iota
	LostLine
	PrintLine
	SubmitLine
	OverdueLine
	LateLine
	StartLine
	CompleteLine
	KillLine
	InterruptLine
	GiveUpLine
	DownLine
	UpLine
)

// String gives the kind's name in CSV and JSON.
func (k LineKind) String() string {
	return [...]string{
		MessageLine: "message", LostLine: "lost", PrintLine: "print", SubmitLine: "submitted", StartLine: "started",
		CompleteLine: "completed", KillLine: "killed", InterruptLine: "interrupted", GiveUpLine: "given_up",
		OverdueLine: "overdue", LateLine: "arrived_late", DownLine: "down", UpLine: "up",
	}[k]
}

// A stage orders what one actor does at one instant.
type stage uint8

const (
	endStage stage = iota
	submitStage
	sendStage
	startStage
	instantEndStage // a job that ends as it starts must come after its start
)

// IsMessage reports whether the line is of a message, be it one that was lost.
func (l *Line) IsMessage() bool { return l.Kind == MessageLine || l.Kind == LostLine }

// IsOutage reports whether the line is of something that goes down or is back.
func (l *Line) IsOutage() bool { return l.Kind == DownLine || l.Kind == UpLine }

// IsOfLink reports whether the line is of a link's outage.
func (l *Line) IsOfLink() bool { return l.IsOutage() && l.Peer != l.Actor }

// Action says what the actor or the link did, in a line that is not of a message.
func (l *Line) Action() string {
	switch l.Kind {
	case PrintLine:
		return "prints: " + OneLine(l.Detail)
	case SubmitLine:
		return "gets " + l.Subject
	case OverdueLine:
		return "finds " + l.Subject + " overdue"
	case LateLine:
		return "gets " + l.Subject + ", " + l.Detail + " late"
	case StartLine:
		return "starts " + l.Subject
	case CompleteLine:
		return "completes " + l.Subject
	case KillLine:
		return "kills " + l.Subject + " at its estimate"
	case InterruptLine:
		return "interrupts " + l.Subject + " (" + l.Detail + ")"
	case GiveUpLine:
		return "gives up " + l.Subject + " (" + l.Detail + ")"
	case DownLine:
		return "goes down"
	}
	return "is back"
}

// text gives the line without its time. Fate is the words in brackets for a message that is not lost.
func (l *Line) text(name func(clock.ActorID) string, fate func(*Line) string) string {
	switch {
	case l.IsOfLink():
		return "link " + name(l.Actor) + " " + name(l.Peer) + " " + l.Action()
	case !l.IsMessage():
		return name(l.Actor) + " " + l.Action()
	}
	message := name(l.Actor) + " -> " + name(l.Peer) + "  " + strings.TrimSpace(l.Subject+" "+l.Detail)
	if l.Kind == LostLine {
		return message + " (lost)"
	}
	return message + " (" + fate(l) + ")"
}

// arrival is a message's fate in a transcript file. Users keep such files, so it must not change.
func (l *Line) arrival() string { return "arrives " + l.Arrived.String() }

// course is arrival with the times of leaving and of handling, where those differ from sending and arriving.
func (l *Line) course() string {
	text := l.arrival()
	if l.Left != l.At {
		text = "leaves " + l.Left.String() + ", " + text
	}
	switch l.Handled {
	case l.Arrived:
		return text
	case clock.Never:
		return text + ", never handled"
	}
	return text + ", handled " + l.Handled.String()
}

func (l *Line) when() string {
	if l.At == clock.Never {
		return "end"
	}
	return l.At.String()
}

// compare orders lines by time and then by actor, with the outages of an instant first. Only one actor's prints may be
// equal, so a stable sort keeps those as they were made.
func (l *Line) compare(o *Line, name func(clock.ActorID) string) int {
	order := cmp.Or(
		cmp.Compare(l.At, o.At), cmp.Compare(l.rank(), o.rank()), cmp.Compare(l.stage, o.stage),
		cmp.Compare(l.counter, o.counter),
	)
	switch {
	case order != 0 || l.Kind == PrintLine && o.Kind == PrintLine:
		return order
	case l.Kind == PrintLine: // The message with the same counter was sent after it.
		return -1
	case o.Kind == PrintLine:
		return 1
	}
	return cmp.Compare(l.text(name, (*Line).arrival), o.text(name, (*Line).arrival))
}

func (l *Line) rank() clock.ActorID {
	if l.IsOutage() {
		return -1
	}
	return l.Actor
}

// OneLine spells out line breaks, tabs and all else that cannot be seen, as in \n, so that text keeps to its line.
func OneLine(text string) string {
	isHidden := func(r rune) bool { return !unicode.IsGraphic(r) }
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isHidden) {
		return text
	}
	var shown strings.Builder
	for _, r := range text { // This turns a byte that is not UTF-8 into the replacement character.
		if isHidden(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}
