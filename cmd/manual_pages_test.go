package cmd

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave"
	"github.com/gridweave/gridweave/configs"
)

var (
	markdownCode    = regexp.MustCompile("`([^`]+)`")
	markdownFence   = regexp.MustCompile("(?ms)^```.*?^```$")
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	markdownLink    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	notInAnchor     = regexp.MustCompile(`[^\pL\pN_ -]`)
)

// pageProse returns a page of the manual without its fenced code.
func pageProse(path string) string {
	return markdownFence.ReplaceAllString(string(must(os.ReadFile(path))), "")
}

// pageAnchors returns the anchors of a page's headings, spelled as GitHub spells them.
func pageAnchors(path string) (anchors []string) {
	for _, heading := range markdownHeading.FindAllStringSubmatch(pageProse(path), -1) {
		words := notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksResolve(t *testing.T) {
	readme := filepath.Join("..", "README.md")
	pages := must(filepath.Glob(filepath.Join("..", "docs", "*.md")))
	for _, page := range pages {
		if !strings.Contains(pageProse(readme), "(docs/"+filepath.Base(page)+")") {
			t.Errorf("the README does not link to %s", page)
		}
	}
	for _, page := range append(pages, readme) {
		for _, link := range markdownLink.FindAllStringSubmatch(markdownCode.ReplaceAllString(pageProse(page), ""), -1) {
			if err := resolveLink(page, must(url.Parse(link[1]))); err != nil {
				t.Errorf("%s links to %s: %v", page, link[1], err)
			}
		}
	}
}

func resolveLink(page string, link *url.URL) error {
	if link.IsAbs() {
		return nil
	}
	target := page
	if link.Path != "" {
		target = filepath.Join(filepath.Dir(page), link.Path)
	}
	if _, err := os.Stat(target); err != nil {
		return err
	}
	if link.Fragment != "" && !slices.Contains(pageAnchors(target), link.Fragment) {
		return errors.New("the page has no such heading")
	}
	return nil
}

// TestTheManualsTableOfSchemesAndPolicies checks every cell of the table against what a scenario may combine.
func TestTheManualsTableOfSchemesAndPolicies(t *testing.T) {
	rows := schemeTable(t)
	header := rows[0]
	for _, row := range rows[1:] {
		for column := 1; column < len(header); column++ {
			policy := headingVariants(header[column])[0]
			for _, scheme := range headingVariants(row[0]) {
				if works := schemeWorksWith(t, scheme, policy); works != row[column] {
					t.Errorf("%s with %s: the manual says %q, and Check says %q", scheme, policy, row[column], works)
				}
			}
		}
	}
}

func TestTheManualsTableHasEverySchemeAndPolicy(t *testing.T) {
	rows := schemeTable(t)
	schemes := []string{"`neighbor`"} // another spelling, which needs no row of its own
	for _, row := range rows[1:] {
		schemes = append(schemes, row[0])
	}
	var schema struct {
		Definitions map[string]struct {
			Properties map[string]struct{ Enum []any }
		}
	}
	must(0, json.Unmarshal(must(os.ReadFile(filepath.Join("..", "docs", "scenario.schema.json"))), &schema))
	expectHeadings(t, schemes, schema.Definitions["brokering"].Properties["kind"].Enum)
	expectHeadings(t, rows[0], schema.Definitions["nodes"].Properties["policy"].Enum)
}

func expectHeadings(t *testing.T, headings []string, names []any) {
	t.Helper()
	if len(names) == 0 {
		t.Errorf("the schema lists no names for %v", headings)
	}
	for _, name := range names {
		if !strings.Contains(strings.Join(headings, " "), fmt.Sprintf("`%s`", name)) {
			t.Errorf("the table lacks %s", name)
		}
	}
}

// schemeTable returns the cells of the table of schemes against policies, beginning with its header.
func schemeTable(t *testing.T) (rows [][]string) {
	t.Helper()
	_, rest, found := strings.Cut(pageProse(filepath.Join("..", "docs", "brokering.md")), "\n| Scheme |")
	if !found {
		t.Fatal("docs/brokering.md has no table whose first column is Scheme")
	}
	table, _, _ := strings.Cut("| Scheme |"+rest, "\n\n")
	for line := range strings.Lines(table) {
		if !strings.HasPrefix(line, "|---") {
			rows = append(rows, strings.Split(strings.Trim(line, "| \n"), " | "))
		}
	}
	return rows
}

// headingVariants returns what the heading of a row or a column stands for, as parts of a YAML mapping.
// "`central-push` with `rule: random` or `best-of`" gives "central-push, rule: random" and "central-push, rule: best-of".
func headingVariants(heading string) (variants []string) {
	spans := markdownCode.FindAllStringSubmatch(heading, -1)
	name := spans[0][1]
	if len(spans) == 1 {
		return []string{name}
	}
	key, _, _ := strings.Cut(spans[1][1], ": ")
	for _, span := range spans[1:] {
		variants = append(variants, fmt.Sprintf("%s, %s: %s", name, key, strings.TrimPrefix(span[1], key+": ")))
	}
	return variants
}

// schemeWorksWith returns "yes" or "no". It fails the test if the scenario is refused for any other reason than the pair.
func schemeWorksWith(t *testing.T, scheme, policy string) string {
	t.Helper()
	if policy == "external" {
		policy += `, endpoint: "tcp://127.0.0.1:28000"` // Check does not connect to it
	}
	if scheme == "script" {
		scheme += ", file: ../configs/gossip.star"
	}
	text := fmt.Sprintf(`
nodes: [{count: 2, cores: 2, price: 1, policy: %s}]
workloads: [{node: 0, jobs: [{run_time: 10}]}]
measures: {long_bag: 1m}
brokering: {kind: %s}`, policy, scheme)
	err := gridweave.Check(t.Context(), must(configs.Parse("pair.yaml", []byte(text))), gridweave.Options{})
	if err == nil {
		return "yes"
	}
	if !errors.Is(err, configs.ErrInvalid) || !strings.Contains(err.Error(), "cannot work with") {
		t.Fatalf("%s with %s: %v", scheme, policy, err)
	}
	return "no"
}

// The library's page quotes the example that it works through, which the other tests build and run.
func TestTheWorkedSchemeIsThatOfTheExample(t *testing.T) {
	var source []byte
	for _, name := range []string{"main.go", "broker.go", "agent.go", "main_test.go", "testdata/move.txt"} {
		source = append(source, must(os.ReadFile("../examples/balancer/"+name))...)
	}
	page := string(must(os.ReadFile("../docs/library.md")))
	sections := regexp.MustCompile(`(?s)## A scheme, step by step.*?\n## |## Transcripts.*?\n## `).FindAllString(page, -1)
	blocks := regexp.MustCompile("(?s)```\\w*\n(.*?)```").FindAllStringSubmatch(strings.Join(sections, ""), -1)
	if len(blocks) == 0 {
		t.Error("the page quotes nothing")
	}
	for _, block := range blocks {
		if !strings.Contains(string(source), block[1]) {
			t.Errorf("the example does not have\n%s", block[1])
		}
	}
}
