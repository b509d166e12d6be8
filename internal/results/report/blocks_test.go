package report

import (
	"strings"
	"testing"
)

func TestAWideTableIsDividedEvenlyAndKeepsEveryColumn(t *testing.T) {
	for _, c := range []struct {
		group, width int
		want         string
	}{
		{1, 22, "_abcdefg"},
		{1, 21, "_abcd _efg"},
		{1, 10, "_abc _de _fg"},
		{2, 16, "_abcd _efg"},
		{2, 1, "_ab _cd _ef _g"},
	} {
		table := &Table{Header: strings.Split("_abcdefg", ""), Labels: 1, group: c.group}
		table.Rows = [][]string{table.Header}
		var blocks []string
		for _, block := range table.Blocks(c.width) {
			blocks = append(blocks, strings.Join(block.Rows[0], ""))
		}
		if got := strings.Join(blocks, " "); got != c.want {
			t.Errorf("%+v gives %s", c, got)
		}
	}
}
