package report

import (
	"regexp"
	"slices"
	"strings"
)

// Brackets and stars are put in braces, because at the start of a row LaTeX would read one as an
// argument of the rule or line break before it.
var latexSigns = strings.NewReplacer(
	`\`, `\textbackslash{}`, `{`, `\{`, `}`, `\}`, `$`, `\$`, `&`, `\&`, `#`, `\#`, `%`, `\%`, `_`, `\_`,
	`^`, `\textasciicircum{}`, `~`, `\textasciitilde{}`, `<`, `\textless{}`, `>`, `\textgreater{}`, `|`, `\textbar{}`,
	`[`, `{[}`, `]`, `{]}`, `*`, `{*}`, `--`, `-{}-{}`, `±`, `$\pm$`, raisedNS, `\textsuperscript{ns}`,
)

var minus = regexp.MustCompile(`^-(\d)`)

// latex sets a table that is too wide for a page in a smaller type, and if need be in several blocks.
func (t *Table) latex() []byte {
	head := "% Needs \\usepackage{booktabs}. " + t.Note + "\n"
	if t.group == 0 || t.width() <= normalSizeWidth {
		return []byte(head + t.tabular())
	}
	tight := t.tightened().withBrokenHeadings(footnoteSizeWidth)
	size, blocks := `\footnotesize`, tight.Blocks(footnoteSizeWidth)
	if fewer := tight.Blocks(scriptSizeWidth); len(fewer) < len(blocks) {
		size, blocks = `\scriptsize`, fewer
	}
	var tabulars []string
	for _, block := range blocks {
		tabulars = append(tabulars, `\noindent`+block.tabular())
	}
	return []byte(head + "{" + size + `\setlength{\tabcolsep}{2.5pt}%` + "\n" +
		strings.Join(tabulars, `\par\medskip`+"\n") + `\par}` + "\n")
}

func (t *Table) tabular() string {
	var out strings.Builder
	out.WriteString(`\begin{tabular}{` + strings.Join(t.alignments("l", "r"), "") + "}\n\\toprule\n")
	for i, row := range t.all(latexCell) {
		out.WriteString(strings.Join(row, " & ") + " \\\\\n")
		if i == 0 {
			out.WriteString("\\midrule\n")
		}
	}
	out.WriteString("\\bottomrule\n\\end{tabular}\n")
	return out.String()
}

func latexCell(cell string) string {
	if text, indented := strings.CutPrefix(cell, "  "); indented {
		return `\quad ` + latexSigns.Replace(text)
	}
	if strings.Contains(cell, "\n") {
		return `\shortstack[r]{` + strings.ReplaceAll(latexSigns.Replace(cell), "\n", `\\`) + `}`
	}
	return minus.ReplaceAllString(latexSigns.Replace(cell), `$$-$$$1`)
}

// raisedNS stands for "n.s." in a tightened table, so that its width can still be counted in characters.
const raisedNS = "ⁿˢ"

// tightened returns a copy whose numbers take less room.
func (t *Table) tightened() *Table {
	tight, shorter := *t, strings.NewReplacer(" n.s.", raisedNS, " ±", "±")
	tight.Rows = nil
	for _, row := range t.Rows {
		row = slices.Clone(row)
		for column := t.Labels; column < len(row); column++ {
			row[column] = shorter.Replace(row[column])
		}
		tight.Rows = append(tight.Rows, row)
	}
	return &tight
}
