package simulation

import (
	"cmp"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/gridweave/gridweave/energy"
	"github.com/gridweave/gridweave/internal/input/config"
	"github.com/gridweave/gridweave/internal/input/series"
	"github.com/gridweave/gridweave/internal/results"
	"github.com/gridweave/gridweave/nodes"
)

// describePower fills in all that concerns a node's energy.
func (s *simulation) describePower(path string, g *config.NodeGroup, spec *nodes.Spec) (err error) {
	p := g.Power
	spec.Power = p.Script[0].Power
	spec.Sleep = p.Sleep()
	spec.Down = p.Down
	spec.Site.PUE = *cmp.Or(g.PUE, new(1.0))
	script := slices.Clone(p.Script)
	for i := range script {
		script[i].Speed *= spec.Speed
	}
	spec.Speed = slices.MinFunc(script, func(a, b nodes.Frequency) int { return cmp.Compare(a.Speed, b.Speed) }).Speed
	if len(script) > 1 {
		spec.Script = script
	}
	if spec.Site.Carbon, err = s.readSeries(path+".carbon", g.Carbon, false); err != nil {
		return err
	}
	spec.Site.Price, err = s.readSeries(path+".electricity_price", g.ElectricityPrice, true)
	return err
}

// A seriesFile is a series that has been read from a file, and how it was read.
type seriesFile struct {
	settings *config.Series
	signed   bool
	series   *energy.Series
}

// findSeries returns the series that has been read from the same file in the same way, or nil. Many groups of nodes
// may name one long file.
func (s *simulation) findSeries(settings *config.Series, signed bool) *energy.Series {
	for _, f := range s.files {
		if f.signed == signed && f.settings.Path == settings.Path && reflect.DeepEqual(f.settings, settings) {
			return f.series
		}
	}
	return nil
}

func (s *simulation) readSeries(path string, settings *config.Series, signed bool) (*energy.Series, error) {
	if settings == nil {
		return nil, nil
	}
	if shared := s.findSeries(settings, signed); shared != nil {
		return shared, nil
	}
	r, err := series.Read(s.scenario.Place(path)+": "+path, settings, signed)
	if err != nil {
		return nil, err
	}
	if settings.Value == nil {
		s.series = append(s.series, results.Series{Name: cmp.Or(settings.File, path), Series: r.Series})
	}
	if settings.File == "" {
		return r.Series, nil
	}
	s.files = append(s.files, seriesFile{settings, signed, r.Series})
	notices := []string{settings.File + " is read as " + r.Account}
	for _, remark := range r.Remarks {
		notices = append(notices, settings.File+": "+remark)
	}
	if r.Rebased {
		notices = append(notices, "the first date of "+settings.File+" is taken as time 0; "+
			`"dates: unix" would line it up with the dates of a trace or of another series`)
	}
	for _, notice := range notices {
		if !slices.Contains(s.scenario.Notices, notice) {
			s.scenario.Notices = append(s.scenario.Notices, notice)
		}
	}
	if slices.ContainsFunc(s.inputs, func(in results.Input) bool { return in.File == settings.File }) {
		return r.Series, nil
	}
	absolute, err := filepath.Abs(settings.Path)
	s.inputs = append(s.inputs, results.Input{File: settings.File, Path: absolute, SHA256: r.SHA256})
	return r.Series, err
}

func (s *simulation) describeObjective() {
	if m := s.scenario.Migration; m.JoulesPerByte != nil {
		s.grid.MigrationEnergy = *m.JoulesPerByte * energy.Joules(m.Data)
	}
	if b := &s.scenario.Brokering; b.Scheme.Objectives && b.Objective != "completion" {
		s.grid.Objective = &nodes.Objective{
			Carbon: b.Objective == "carbon", Price: b.Objective == "price", Allowance: *b.Allowance, Defer: b.Defers(),
		}
	}
}
