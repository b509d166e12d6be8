package experiment

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/internal/simulation"
)

func TestASweepRunsSchemesAsAComparisonDoes(t *testing.T) {
	const schemes = "local:policy=fcfs,subgrid:radius=2,central:costs.job=2s"
	o := sweep(t, small, t.TempDir(), "schemes "+schemes, "migration.delay=0,1m", "baseline subgrid:radius=2")
	c := compare(t, small, schemes, 3, "migration.delay=1m")
	for i, f := range c.Settings {
		near(t, "the wait under "+f.Label, o.mean(3+i, Wait), c.mean(i, Wait), 2e-6)
		near(t, "the busyness under "+f.Label, o.mean(3+i, MaxBusyness), c.mean(i, MaxBusyness), 0)
	}
	if o.mean(4, MaxBusyness) != 0 || !(o.mean(5, MaxBusyness) > 0) {
		t.Errorf("the busyness is %v without costs and %v with them", o.mean(4, MaxBusyness), o.mean(5, MaxBusyness))
	}
	if got := o.Settings[5].Baseline; got != "migration.delay=1m brokering=subgrid:radius=2" {
		t.Errorf("the baseline is %s", got)
	}
	if !o.says("migration.delay changed no result under local:policy=fcfs.") {
		t.Errorf("verdict %q", o.Verdict)
	}
}

func TestASchemesSettingNeedsAnEffectInOnlyOneCell(t *testing.T) {
	o := sweep(t, lopsided, t.TempDir(), "brokering.rule=random,best-of", "schemes central-push:d=3")
	if !o.says("brokering.d has no effect under brokering.rule=random") {
		t.Errorf("verdict %q", o.Verdict)
	}
}

func TestABaselineSchemeWithSettingsIsAdded(t *testing.T) {
	o := sweep(t, lopsided, t.TempDir(), "migration.delay=0,1m", "baseline subgrid:radius=2")
	if got := o.Axes[1].String(); got != "brokering=subgrid:radius=2,subgrid" || o.Settings[0].Baseline != "" {
		t.Errorf("the axis is %s, and the baseline %s", got, o.Baseline)
	}
}

func TestAStudyKeepsTheLabelsThatStillApplyAndIsStoredWithThem(t *testing.T) {
	study := strings.Replace(small, "{seeds: 3}", `{seeds: 1, brokering: [local, "subgrid:radius=2"],
		labels: [local as Alone, "subgrid:radius=2 as Wide as can be"]}`, 1)
	first, again := t.TempDir(), t.TempDir()
	o := sweep(t, study, first, "schemes central,subgrid:radius=2", "migration.delay=0,1m", "label 1m as <Slow> é😀")
	want := Labels{"brokering=subgrid:radius=2": "Wide as can be", "migration.delay=1m": "<Slow> é😀"}
	if !maps.Equal(o.Labels, want) || !slices.Equal(o.Paths, []string{"migration.delay", "brokering"}) {
		t.Errorf("labels %q, paths %q", o.Labels, o.Paths)
	}
	stored := must(NewSweep(must(config.Load(filepath.Join(first, results.ScenarioFile)))))
	must(stored.Run(t.Context(), Options{Options: simulation.Options{Dir: again, Catalog: catalogWith()}}, nil))
	expectSameTables(t, first, again)

	_, err := trySweep(t.Context(), strings.Replace(study, "local as", "lcoal as", 1), simulation.Options{Dir: t.TempDir()})
	if err == nil || !strings.Contains(err.Error(), "test.yaml:2: there is no lcoal to label") {
		t.Errorf("a misspelt name gives %v", err)
	}
}
