package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

var (
	yearFirst = regexp.MustCompile(`^\d{4}[-/.]\d\d?[-/.]\d`)
	yearLast  = regexp.MustCompile(`^(\d\d?)([-/])(\d\d?)[-/](\d{4}|\d\d)`)
	dayFirst  = regexp.MustCompile(`^\d\d?\.\d\d?\.\d{4}|^\d\d?[- ][A-Za-z]{3}|^[A-Za-z]{3,9} \d`)
)

// A dateLayout is a layout of the package time.
type dateLayout struct {
	text  string
	zoned bool // whether a date in it has its own offset
}

var (
	hourLayouts = []string{
		"T15:04:05", " 15:04:05", " 15:04", "T15:04", " 3:04 PM", " 3:04:05 PM", " 3:04 pm", " 3:04:05 pm",
	}
	zoneLayouts = []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC"}
)

// usualLayouts are the ways of writing a date that need no [DateFormat].
var usualLayouts = layoutsOf(hourLayouts, "2006-1-2", "2006/1/2", "2006.1.2", "2.1.2006",
	"2 Jan 2006", "2-Jan-2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006")

// layoutsOf returns each day alone, and with each time of day in each zone.
func layoutsOf(hours []string, days ...string) (all []dateLayout) {
	for _, day := range days {
		for _, hour := range hours {
			for _, zone := range zoneLayouts {
				all = append(all, dateLayout{day + hour + zone, zone != ""})
			}
		}
		all = append(all, dateLayout{text: day})
	}
	return all
}

// A DateFormat says how dates are written, as in DD/MM/YYYY or YYYYMMDDhhmm.
type DateFormat string

// UnmarshalText refuses a format that does not give a whole date.
func (f *DateFormat) UnmarshalText(text []byte) error {
	if DateFormat(text).layouts() == nil {
		return fmt.Errorf("%.60q is not a date format; write the year as YYYY or YY, the month as MM or MMM and the day "+
			"as DD, as in DD/MM/YYYY, and then hh, mm and ss if the time of day needs them", text)
	}
	*f = DateFormat(text)
	return nil
}

var (
	formatPart  = regexp.MustCompile(`Y+|M+|D+|H+|S+|.`)
	formatOrder = regexp.MustCompile(`^(YMD|YDM|DMY|MDY|DYM|MYD)(H|HM|HMS)?$`)
	// Each part has a layout that takes one digit or two, and one of a fixed width for where nothing divides the parts.
	dateParts = map[string][2]string{
		"YYYY": {"2006", "2006"}, "YY": {"06", "06"}, "MMMM": {"January", "January"}, "MMM": {"Jan", "Jan"},
		"MM": {"1", "01"}, "M": {"1", "01"}, "DD": {"2", "02"}, "D": {"2", "02"},
	}
	hourParts = map[string][2]string{"HH": {"15", "15"}, "H": {"15", "15"}, "MM": {"04", "04"}, "SS": {"05", "05"}}
)

// layouts returns nil if the format is not valid. Its case does not matter, since MM after the hour is the minutes.
// A format that ends with the day takes any of the usual times of day after it.
func (f DateFormat) layouts() []dateLayout {
	parts := formatPart.FindAllString(strings.ToUpper(string(f)), -1)
	joined := func(i int) bool { return i >= 0 && i < len(parts) && strings.ContainsAny(parts[i], "YMDHS_") }
	known, layout, order := dateParts, "", ""
	for i, part := range parts {
		if part[0] == 'H' {
			known = hourParts
		}
		switch forms, isField := known[part]; {
		case !isField && (part == "T" || part != "%" && Name(part) == ""):
			layout += part
			continue
		case !isField:
			return nil
		case joined(i-1) || joined(i+1):
			layout += forms[1]
		default:
			layout += forms[0]
		}
		order += part[:1]
	}
	switch {
	case !formatOrder.MatchString(order):
		return nil
	case strings.Contains(order, "H"):
		return layoutsOf([]string{""}, layout)
	}
	return layoutsOf(hourLayouts, layout)
}

// formatSettledBy returns the format of a date such as 20/05/2025, whose day is above 12 and so cannot be the month.
// It returns "" for any other text.
func formatSettledBy(text string) DateFormat {
	parts := yearLast.FindStringSubmatch(text)
	if parts == nil || len(parts[4]) != 4 {
		return ""
	}
	first, _ := strconv.Atoi(parts[1])
	second, _ := strconv.Atoi(parts[3])
	switch mark := parts[2]; {
	case first > 12:
		return DateFormat("DD" + mark + "MM" + mark + "YYYY")
	case second > 12:
		return DateFormat("MM" + mark + "DD" + mark + "YYYY")
	}
	return ""
}
