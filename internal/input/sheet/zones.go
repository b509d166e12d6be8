package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // for machines that have no zone database of their own
)

// A Zone is the name of a time zone, such as Europe/Berlin, UTC or UTC+1.
type Zone string

// UnmarshalText refuses a zone that is not known.
func (z *Zone) UnmarshalText(text []byte) error {
	if Zone(text).Location() == nil {
		return fmt.Errorf("%.60q is not a known time zone; write one of IANA's names, such as Europe/Berlin or "+
			"America/New_York, or UTC, or a fixed offset such as UTC-5", text)
	}
	*z = Zone(text)
	return nil
}

var (
	fixedOffset = regexp.MustCompile(`^(?i:UTC|GMT)? ?([-+])(0?\d|1[0-4])(?::?([0-5]\d))?$`)
	// ENTSO-E names a zone by its winter and its summer time. The database knows each by the first.
	zonePair = regexp.MustCompile(`CET/CEST|EET/EEST|WET/WEST`)
	// The other names that a machine may know, such as localtime and right/UTC, mean something else on the next one.
	databaseName = regexp.MustCompile(`^[A-Z][\w+-]*(/[A-Z][\w+-]*)*$`)
)

// Location returns nil if there is no such zone.
func (z Zone) Location() *time.Location {
	name := string(z)
	if parts := fixedOffset.FindStringSubmatch(name); parts != nil {
		hours, _ := strconv.Atoi(parts[1] + parts[2])
		minutes, _ := strconv.Atoi(parts[1] + "0" + parts[3])
		return time.FixedZone(name, hours*3600+minutes*60)
	}
	switch {
	case strings.EqualFold(name, "UTC"), strings.EqualFold(name, "GMT"):
		return time.UTC
	case name == "EST", name == "MST": // they have no summer time in the database, and mostly do in people's files
		return nil
	case zonePair.FindString(name) == name:
		name, _, _ = strings.Cut(name, "/")
	}
	if name == "Local" || !databaseName.MatchString(name) {
		return nil
	}
	location, _ := time.LoadLocation(name) // it is nil for an unknown name
	return location
}

var (
	ianaName = regexp.MustCompile(`[A-Z][A-Za-z]+(/[A-Z][\w+-]+)+`)
	// A vague zone is one that may or may not have summer time, or whose abbreviation several countries use.
	// WET and WEST count only in capitals, since they are words too.
	vagueZone = regexp.MustCompile(
		`(?:^|\PL)([ECMP]T|WES?T|(?i:local|[CE]ES?T|MES?Z|[BIJK]ST|HKT|SGT|MSK|[ECMP][SD]T|A[ECW][SD]T|NZ[SD]T))(?:\PL|$)`)
	// A number that follows UTC is part of the zone's name however it is joined to it, so that an offset is never lost.
	utcOffset = regexp.MustCompile(utcStart + `(` + utcName + `(?:[^\pL\d,;)\]]|(?i:plus|minus|[pm]))*\d[\d:.]*)`)
	utcAlone  = regexp.MustCompile(utcStart + `(` + utcName + `)(?:\PL|$)`)
)

const (
	utcStart = `(?:^|\PL|\p{Ll})`
	utcName  = `(?:UTC|GMT|Utc|Gmt|utc|gmt)`
)

// ZoneIn returns the time zone that a header names, or "". It is vague if the name does not settle the offset.
func ZoneIn(header string) (zone Zone, vague bool) {
	for _, name := range append(zonePair.FindAllString(header, 1), ianaName.FindAllString(header, -1)...) {
		if Zone(name).Location() != nil {
			return Zone(name), false
		}
	}
	if parts := vagueZone.FindStringSubmatch(header); parts != nil {
		return Zone(parts[1]), true
	}
	for _, pattern := range []*regexp.Regexp{utcOffset, utcAlone} {
		if parts := pattern.FindStringSubmatch(header); parts != nil {
			return Zone(parts[1]), Zone(parts[1]).Location() == nil
		}
	}
	return "", false
}

// instantsOf returns the instants at which a zone's clocks show a time, which is given as if it were in UTC. There
// are none if the clocks skip it, and two, in order, if they repeat it.
func instantsOf(shown time.Time, zone *time.Location) (instants []time.Time) {
	const day = 24 * time.Hour
	for _, near := range []time.Duration{-day, day} {
		_, offset := shown.Add(near).In(zone).Zone()
		instant := shown.Add(-time.Duration(offset) * time.Second).In(zone)
		if _, actual := instant.Zone(); actual == offset && (instants == nil || !instant.Equal(instants[0])) {
			instants = append(instants, instant)
		}
	}
	return instants
}
