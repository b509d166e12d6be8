package report

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// The room for a table, in characters.
const (
	pageWidth = 116 // of report.html's column of text, less what wide letters and the cells' padding may take

	// These are of the 345 pt of LaTeX's article class. The smaller sizes have their columns closer together.
	normalSizeWidth   = 66
	footnoteSizeWidth = 82
	scriptSizeWidth   = 87

	headingWidth = 18 // where a heading is broken, if it can be
)

// Blocks divides a table that is wider than so many characters into tables of about equally many columns, to be set one
// under the other. Each repeats the columns of labels.
func (t *Table) Blocks(width int) []*Table {
	if t.group == 0 {
		return []*Table{t}
	}
	groups := (len(t.Header) - t.Labels + t.group - 1) / t.group
	tooWide := func(block *Table) bool { return block.width() > width }
	for count := 1; ; count++ {
		var blocks []*Table
		for i := range count {
			// Rounding up gives any odd column to an earlier block.
			from, to := (i*groups+count-1)/count, ((i+1)*groups+count-1)/count
			blocks = append(blocks, t.block(t.Labels+from*t.group, min(t.Labels+to*t.group, len(t.Header))))
		}
		if count >= groups || !slices.ContainsFunc(blocks, tooWide) {
			return blocks
		}
	}
}

// block returns the labels and a range of the other columns.
func (t *Table) block(from, to int) *Table {
	block := &Table{Labels: t.Labels, Header: slices.Concat(t.Header[:t.Labels], t.Header[from:to])}
	for _, row := range t.Rows {
		block.Rows = append(block.Rows, slices.Concat(row[:t.Labels], row[from:to]))
	}
	return block
}

// width counts two characters between columns, and the longest line of a heading.
func (t *Table) width() int {
	total := 2 * (len(t.Header) - 1)
	for column, heading := range t.Header {
		widest := 0
		for line := range strings.SplitSeq(heading, "\n") {
			widest = max(widest, utf8.RuneCountInString(line))
		}
		for _, row := range t.Rows {
			widest = max(widest, utf8.RuneCountInString(row[column]))
		}
		total += widest
	}
	return total
}

// withBrokenHeadings returns a copy whose long headings take several lines, if the table is wider than so many characters.
func (t *Table) withBrokenHeadings(width int) *Table {
	if t.group == 0 || t.width() <= width {
		return t
	}
	broken := *t
	broken.Header = nil
	for _, heading := range t.Header {
		broken.Header = append(broken.Header, breakHeading(heading))
	}
	return &broken
}

// breakHeading breaks after a space, or after the colon before one of a scheme's settings.
func breakHeading(heading string) string {
	lines := []string{""}
	for part := range strings.SplitAfterSeq(heading, ":") {
		for word := range strings.SplitAfterSeq(part, " ") {
			last := len(lines) - 1
			if lines[last] != "" && utf8.RuneCountInString(strings.TrimSpace(lines[last]+word)) > headingWidth {
				lines[last] = strings.TrimSpace(lines[last])
				lines = append(lines, word)
			} else {
				lines[last] += word
			}
		}
	}
	return strings.Join(lines, "\n")
}

// PageBlocks returns the rows that are on the page, in blocks that fit it.
func (t *Table) PageBlocks() []*Table {
	shown := *t
	shown.Rows = t.OnPage()
	return shown.withBrokenHeadings(pageWidth).Blocks(pageWidth)
}
