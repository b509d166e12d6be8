package workload

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gridweave/gridweave/internal/input/sheet"
)

// This file has what is particular to the output of Slurm's sacct. Tables that are made from it have much of the same.

const freeTextRemedy = "export it with another of sacct's --delimiter and give that here, as in %s, " +
	"or with any column of free text, such as JobName, last or left out"

// isStep tells Slurm's job steps, such as 7.0 and 7.batch, from PBS's jobs, such as 7.server.
func (p *tableParser) isStep() bool {
	_, step, dotted := strings.Cut(p.cell(idRole), ".")
	return step == "batch" || step == "extern" || step == "interactive" ||
		p.Format == "sacct" && strings.IndexAny(step, "0123456789") == 0 || dotted && p.ruler != nil && strings.HasSuffix(step, "+")
}

// endsUnstarted has the states in which a job may end while it waits, also as sacct abbreviates them.
var endsUnstarted = regexp.MustCompile(`(?i)^(cancell?ed|deadline|boot_fail|(ca|dl|bf)$)`)

func (p *tableParser) lacksStart() bool { return p.has(startRole) && p.cell(startRole) == "" }

// isWaiting reports whether sacct says that the job has not started. One is revoked when another cluster runs it.
func (p *tableParser) isWaiting() bool {
	status := p.cell(statusRole)
	return p.Format == "sacct" && (p.lacksStart() || status == "PENDING" || status == "REVOKED")
}

// neverStarted tells, among rows with a run time of 0, those of jobs that never held any cores. Up to version 21.08,
// Slurm gives a job that is cancelled in the queue a start, at the time of its end.
func (p *tableParser) neverStarted() bool {
	status, allocated := p.cell(statusRole), p.numberOrUnknown(allocatedRole)
	switch {
	case p.lacksStart():
		return true
	case p.hasSWFNames && !isText(status):
		return wasCancelledUnstarted(p.numberOrUnknown(statusRole), allocated)
	case allocated == 0, strings.EqualFold(status, "PENDING"), status == "PD":
		return true
	case strings.Contains(p.cell(idRole), "_["): // the tasks of an array that are left waiting share one row
		return true
	case p.has(nodeListRole) && p.columns[nodeListRole].index < len(p.cells):
		nodeList := p.cell(nodeListRole)
		return strings.HasPrefix(nodeList, "None assign") || nodeList == "" && endsUnstarted.MatchString(status)
	}
	return endsUnstarted.MatchString(status)
}

// freeText has the columns that hold what a user typed. Slurm writes them as they are, with any bars and line ends.
var freeText = strings.Fields(
	"jobname submitline comment admincomment systemcomment constraints workdir extra container stdin stdout stderr wckey")

func isFreeText(header string) bool { return slices.Contains(freeText, sheet.Name(header)) }

// A rowEnd is what free text can do to the end of a row. It is all false unless the table is sacct's own output.
type rowEnd struct {
	mayBreak   bool // whether free text follows the columns that are used, so that a row may go on over several lines
	mayShift   bool // whether free text comes before one of them, so that a surplus of cells may have moved it
	isFreeText bool // whether the last column is free text that is not used
	named      int  // how many cells reach the last column with a name, since sacct --parsable ends a row with a bar
}

func (p *tableParser) judgeEnd() rowEnd {
	if p.Format != "sacct" || p.header.Delimiter.IsQuoting() {
		return rowEnd{}
	}
	used := max(p.needed, p.columns[nodeListRole].index+1)
	named := max(used, len(sheet.Trimmed(p.header.Written)))
	before, after := p.header.Written[:used], p.header.Written[used:named]
	return rowEnd{
		mayBreak: slices.ContainsFunc(after, isFreeText), mayShift: slices.ContainsFunc(before, isFreeText),
		isFreeText: len(after) > 0 && isFreeText(after[len(after)-1]), named: named,
	}
}

// hasSurplus reports whether the row has more cells than the header. Empty ones at the end do no harm, unless free
// text may have pushed them there. That shows in a row being longer than the first.
func (p *tableParser) hasSurplus() bool {
	width := len(p.header.Written)
	filled := len(sheet.Trimmed(p.cells))
	return filled > cmp.Or(p.end.named, width) || p.end.mayShift && len(p.cells) > max(width, p.firstWidth)
}

// mayBeTwoRows reports whether the row has as many cells as two that have lost the line end between them.
func (p *tableParser) mayBeTwoRows() bool { return len(p.cells) >= 2*len(p.header.Written)-1 }

var slurmID = regexp.MustCompile(`^\d+([_+.]\S*)?$`)

// continuesCell reports whether the line is more of the free text in the row above. A row that is cut off is not.
func (p *tableParser) continuesCell() bool {
	if !p.end.mayBreak || p.Records == 0 || len(p.cells) >= len(p.header.Written) {
		return false
	}
	beginsRow := slurmID.MatchString(p.cell(idRole)) || p.times[submitRole].IsDate(p.cell(submitRole))
	return !beginsRow
}

var dashes = regexp.MustCompile(`-+`)

func isRuler(line string) bool {
	return strings.HasPrefix(line, "---") && strings.Trim(line, "- ") == ""
}

// rulerBelow returns where each column begins and ends, if the header is underlined as in sacct's output for the screen.
func rulerBelow(h *sheet.Header, head []byte) [][]int {
	for row := range sheet.NewLines(bytes.NewReader(head)).Rows {
		if row.Line <= h.Line {
			continue
		}
		if ruler := dashes.FindAllStringIndex(row.Text, -1); isRuler(row.Text) && len(ruler) == len(h.Written) {
			return ruler
		}
		break
	}
	return nil
}

// cutByRuler divides a line at the gaps of the ruler, since a cell may be blank or hold a space.
func (p *tableParser) cutByRuler(line string) error {
	p.cells = p.cells[:0]
	if isRuler(line) || strings.TrimSpace(line) == "" {
		return nil
	}
	for _, span := range p.ruler {
		if span[1] < len(line) && line[span[1]] != ' ' {
			return fmt.Errorf("the row does not keep to the dashes under the header, at position %d; "+
				"export it with sacct --parsable2", span[1]+1)
		}
		p.cells = append(p.cells, strings.TrimSpace(line[min(span[0], len(line)):min(span[1], len(line))]))
	}
	return nil
}

// checkWhole refuses a value that sacct has cut short for the screen, and marked with a plus. A state is still plain.
func (p *tableParser) checkWhole() error {
	for r, c := range p.columns {
		if text := p.cell(role(r)); strings.HasSuffix(text, "+") && role(r) != statusRole && role(r) != nodeListRole {
			return fmt.Errorf("%s: %q is cut short; export it with sacct --parsable2", c.header, text)
		}
	}
	return nil
}

var betweenNames = regexp.MustCompile(`[\pL\pN]([^\pL\pN]+)[\pL\pN]`)

// longerDelimiter returns what stands between all the header's names, if that is more than the delimiter, or else "".
func (p *tableParser) longerDelimiter() string {
	found := betweenNames.FindStringSubmatch(p.header.Text)
	if found == nil || strings.Count(p.header.Text, found[1]) < len(p.header.Written)-1 ||
		len(strings.Trim(found[1], " \t\"")) <= len(p.header.Delimiter) {
		return ""
	}
	return found[1]
}
