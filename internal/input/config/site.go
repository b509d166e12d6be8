package config

import (
	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
)

// A Series is a constant, a list of steps or a CSV file.
type Series struct {
	Value  *float64        `key:"value" bare:"yes" min:"-1e9" max:"1e9"`
	Steps  []Step          `key:"steps" bare:"yes" default:"[]"`
	File   string          `key:"file" verbatim:"yes"`
	Column string          `key:"column"`
	Unit   string          `key:"unit"`
	Dates  string          `key:"dates" oneof:"relative unix"`
	Repeat *clock.Duration `key:"repeat" min:"1s"`

	Rename     Renames          `key:"rename"`
	Delimiter  sheet.Delimiter  `key:"delimiter"`
	DateFormat sheet.DateFormat `key:"date_format"`
	TimeZone   sheet.Zone       `key:"time_zone"`

	Path string // File, from the working directory
}

// A Step gives a series' value from a time on.
type Step struct {
	At    clock.Duration `key:"at" required:"yes"`
	Value float64        `key:"value" required:"yes" min:"-1e9" max:"1e9"`
}

func (r *resolver) checkSite(path string, g *NodeGroup) {
	if g.Power == nil && (g.PUE != nil || g.Carbon != nil || g.ElectricityPrice != nil) {
		r.reject(path, "pue, carbon and electricity_price have no energy to apply to; give the node a power")
	}
	r.checkSeries(path+".carbon", g.Carbon)
	r.checkSeries(path+".electricity_price", g.ElectricityPrice)
	if g.Power == nil && r.Migration.JoulesPerByte != nil {
		r.reject(path, "migration.joules_per_byte counts at the node that a job leaves; give every node a power")
	}
	if b := &r.Brokering; b.Scheme.Objectives && b.Objective != "completion" && r.sound("brokering.objective") {
		switch {
		case g.Power == nil:
			r.reject(path, "the objective %s needs a power on every node; add it", b.Objective)
		case b.Objective == "carbon" && g.Carbon == nil:
			r.reject(path, "the objective carbon needs a carbon intensity on every node; add one, such as \"carbon: 300\"")
		case b.Objective == "price" && g.ElectricityPrice == nil:
			r.reject(path, "the objective price needs an electricity_price on every node; add one, such as 0.2")
		}
	}
}

func (r *resolver) checkSeries(path string, s *Series) {
	if s == nil || !r.sound(path+".value", path+".steps", path+".file") {
		return
	}
	forms := 0
	for _, given := range []bool{s.Value != nil, len(s.Steps) > 0, s.File != ""} {
		if given {
			forms++
		}
	}
	if forms != 1 {
		r.reject(path, "give one of value, steps and file")
	}
	switch {
	case s.File != "":
		s.Path = r.decoder.scenario.locate(s.File)
	case s.Column != "" || s.Unit != "" || s.Dates != "":
		r.reject(path, "column, unit and dates are for a file; remove them, and give values for a kWh")
	case s.Rename != nil || s.Delimiter != "" || s.DateFormat != "" || s.TimeZone != "":
		r.reject(path, "rename, delimiter, date_format and time_zone are for a file; remove them")
	}
}

func (r *resolver) checkObjective() {
	if b := &r.Brokering; b.Scheme.Objectives && b.Objective != "completion" && b.Allowance == nil {
		r.reject("brokering.objective", "say by how much a job may complete later for it, as in \"allowance: 1h\"")
	}
	switch b := &r.Brokering; {
	case b.Defers() && !b.Scheme.Defers:
		able := namesOf(r.catalog.Schemes, func(c Choice) bool { return c.Defers })
		r.reject("brokering.defer", "%s brokering cannot defer a job; use %s, or remove this key", b.Scheme.Name, able)
	case b.Defer != nil && *b.Defer && !b.Defers() && b.Scheme.Objectives:
		r.notices = append(r.notices, "brokering.defer has no effect under the objective "+b.Objective+"; it needs carbon or price")
	}
}
