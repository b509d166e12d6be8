package cmd

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"github.com/mitchellh/go-wordwrap"
)

var trailingSpace = regexp.MustCompile(`(?m) +$`)

// print writes lines to standard output, lining up the cells between their tabs.
func (a *app) print(lines []string) error {
	var text strings.Builder
	w := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	if err := errors.Join(err, w.Flush()); err != nil {
		return err
	}
	_, err = io.WriteString(a.stdout, trailingSpace.ReplaceAllString(text.String(), ""))
	return err
}

// wrap breaks prose into lines that fit a terminal.
func wrap(prose string) string { return wordwrap.WrapString(prose, 100) }

// count writes "1 job" or "1,200 jobs".
func count(n int64, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return humanize.Comma(n) + " " + noun
}

// figure writes a number to at least three digits.
func figure(x float64) string {
	if x >= 99.95 || x <= -99.95 {
		return humanize.Commaf(math.Round(x))
	}
	return humanize.Ftoa(roundTo(x, 3))
}

func roundTo(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}

// span writes seconds in the unit that a person would choose.
func span(seconds float64) string {
	switch {
	case seconds >= 2*86400:
		return figure(seconds/86400) + " d"
	case seconds >= 2*3600:
		return figure(seconds/3600) + " h"
	case seconds >= 600:
		return figure(seconds/60) + " min"
	}
	return figure(seconds) + " s"
}

func percent(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }

const kilowattHour = 3.6e6 // joules

// joules writes an energy in joules or, where that is easier to picture, in kilowatt-hours.
func joules(j float64) string {
	if j < kilowattHour {
		return figure(j) + " J"
	}
	return figure(j/kilowattHour) + " kWh"
}
