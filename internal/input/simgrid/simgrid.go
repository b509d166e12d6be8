// Package simgrid reads the hosts of a SimGrid platform, as Batsim uses them. It ignores the network.
package simgrid

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

const (
	maxMebibytes = 256
	maxHosts     = 1 << 24 // of one cluster
)

// A Group is the hosts of one cluster, or those of one zone that are alike while they are awake.
type Group struct {
	Name  string
	Hosts int
	Host
	SleepsAlike bool // whether its hosts also have the same way of sleeping
}

// An Error has the line of the element at fault.
type Error struct {
	Line int
	error
}

// An element is a host, or several that are alike.
type element struct {
	ID      string     `xml:"id,attr"`
	Prefix  string     `xml:"prefix,attr"`
	Radical string     `xml:"radical,attr"`
	Speed   string     `xml:"speed,attr"`
	Power   string     `xml:"power,attr"` // the name for speed before version 4
	Cores   string     `xml:"core,attr"`
	PState  string     `xml:"pstate,attr"`
	Others  []xml.Attr `xml:",any,attr"`
	Props   []struct {
		ID    string `xml:"id,attr"`
		Value string `xml:"value,attr"`
	} `xml:"prop"`
}

func (e *element) prop(id string) string {
	for _, p := range e.Props {
		if p.ID == id {
			return strings.TrimSpace(p.Value)
		}
	}
	return ""
}

type zone struct {
	id     string
	groups []*Group
	byKind map[string]*Group
}

type reader struct {
	*xml.Decoder
	zones  []*zone // the open zones, the innermost last
	groups []*Group
}

// Read returns the hosts that run jobs, in the order of the file.
func Read(file io.Reader) ([]*Group, error) {
	text, err := sheet.Decode(file)
	if err != nil {
		return nil, err
	}
	all, err := sheet.ReadAll(text, maxMebibytes)
	if err != nil {
		return nil, err
	}
	r := &reader{Decoder: xml.NewDecoder(bytes.NewReader(all)), zones: []*zone{{}}}
	r.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	for {
		token, err := r.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		line, _ := r.InputPos()
		if err == nil {
			err = r.take(token)
		}
		if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
			return nil, &Error{syntax.Line, fmt.Errorf("not valid XML: %s; correct it", syntax.Msg)}
		} else if err != nil {
			return nil, &Error{line, err}
		}
	}
	if r.groups == nil {
		return nil, errors.New("it has no host that runs jobs; give a SimGrid platform")
	}
	uses := map[string]int{}
	for _, g := range r.groups {
		uses[g.Name]++
		if uses[g.Name] > 1 {
			g.Name += "#" + strconv.Itoa(uses[g.Name])
		}
	}
	return r.groups, nil
}

func (r *reader) take(token xml.Token) error {
	switch t := token.(type) {
	case xml.EndElement:
		if t.Name.Local == "zone" || t.Name.Local == "AS" {
			r.closeZone()
		}
	case xml.StartElement:
		if err := checkSpelling(t); err != nil {
			return err
		}
		switch t.Name.Local {
		case "zone", "AS":
			z := new(zone)
			for _, a := range t.Attr {
				if a.Name.Local == "id" {
					z.id = a.Value
				}
			}
			r.zones = append(r.zones, z)
		case "trace_connect":
			return errors.New("a trace of availability is not read; " +
				"remove it, and give outages or a power script in the scenario")
		case "include":
			return errors.New("an included file is not read; paste its hosts in")
		case "host", "peer", "cluster", "cabinet":
			var e element
			if err := r.DecodeElement(&e, &t); err != nil {
				return err
			}
			if err := r.add(&e, t.Name.Local == "cluster" || t.Name.Local == "cabinet"); err != nil {
				return fmt.Errorf("%s %.60q: %w", t.Name.Local, e.ID, err)
			}
		}
	}
	return nil
}

// checkSpelling refuses what the decoder would pass over, at the cost of hosts or cores: a name that is nearly one of those
// that are read, and an attribute that is given twice.
func checkSpelling(t xml.StartElement) error {
	if meant := nearly(t.Name.Local, "zone", "host", "peer", "cluster", "cabinet"); meant != "" {
		return fmt.Errorf("there is no element %s; write %s", t.Name.Local, meant)
	}
	seen := map[xml.Name]bool{}
	for _, a := range t.Attr {
		if meant := nearly(a.Name.Local, "core", "speed", "pstate"); meant != "" {
			return fmt.Errorf("there is no attribute %s; write %s", a.Name.Local, meant)
		}
		if seen[a.Name] {
			return fmt.Errorf("%.40s is given twice; keep one", a.Name.Local)
		}
		seen[a.Name] = true
	}
	return nil
}

// nearly returns the name from which a word differs only in its capitals or by a plural s, or "".
func nearly(word string, names ...string) string {
	if plain := strings.TrimSuffix(strings.ToLower(word), "s"); plain != word && slices.Contains(names, plain) {
		return plain
	}
	return ""
}

// closeZone ends the innermost zone, and names its hosts after it if they are all alike.
func (r *reader) closeZone() {
	z := r.zones[len(r.zones)-1]
	r.zones = r.zones[:len(r.zones)-1]
	if len(z.groups) == 1 {
		z.groups[0].Name = cmp.Or(z.id, z.groups[0].Name)
	}
}

func (r *reader) add(e *element, isCluster bool) (err error) {
	if role := e.prop("role"); role == "master" || role == "storage" || e.ID == "master_host" || e.Prefix == "master_host" {
		return nil
	}
	g := &Group{Name: e.ID, Hosts: 1, SleepsAlike: true}
	if g.Host, err = e.host(); err != nil {
		return err
	}
	if err := e.checkSteady(); err != nil {
		return err
	}
	if isCluster {
		g.Hosts, err = countRadical(e.Radical)
		r.groups = append(r.groups, g)
		return err
	}
	z := r.zones[len(r.zones)-1]
	kind := g.kind()
	if like := z.byKind[kind]; like != nil {
		like.Hosts++
		like.SleepsAlike = like.SleepsAlike && slices.Equal(like.Sleeping(), g.Sleeping())
		return nil
	}
	if z.byKind == nil {
		z.byKind = map[string]*Group{}
	}
	z.byKind[kind] = g
	z.groups = append(z.groups, g)
	r.groups = append(r.groups, g)
	return nil
}

var radicalRange = regexp.MustCompile(`^\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?$`)

func countRadical(radical string) (hosts int, _ error) {
	for part := range strings.SplitSeq(radical, ",") {
		ends := radicalRange.FindStringSubmatch(part)
		if ends == nil {
			return 0, fmt.Errorf("the radical %.60q is not a list of numbers and ranges; write it like 0-3,8", radical)
		}
		first, _ := strconv.Atoi(ends[1])
		last, _ := strconv.Atoi(cmp.Or(ends[2], ends[1]))
		hosts += last - first + 1
		if last < first || hosts > maxHosts {
			return 0, fmt.Errorf("the radical %.60q runs backwards, or has more than %d hosts; correct it", radical, maxHosts)
		}
	}
	return hosts, nil
}
