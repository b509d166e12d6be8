package config

import "reflect"

// Sweep is what the sweep command varies. Other commands only check its form.
type Sweep struct {
	Vary     []string `key:"vary" default:"[]" verbatim:"yes"` // each as in PATH=v1,v2
	Seeds    int      `key:"seeds" default:"5" min:"1" max:"65535"`
	Baseline string   `key:"baseline" verbatim:"yes"`
	JobFiles bool     `key:"job_files" default:"false"`

	Brokering []string `key:"brokering" default:"[]" verbatim:"yes"` // schemes, each as in subgrid:radius=2
	Labels    []string `key:"labels" default:"[]" verbatim:"yes"`    // each written "NAME as TEXT"
}

// Sweep returns the scenario's sweep block, or the defaults. The rest of the scenario need not be
// valid until the sweep's values are in it.
func (s *Scenario) Sweep() (*Sweep, error) {
	d := decoder{scenario: s, failed: map[string]bool{}}
	block := new(Sweep)
	n, found := nearest(s.root, "sweep")
	if !found {
		n = emptyBlock(n)
	}
	d.decode(n, "sweep", "", reflect.ValueOf(block).Elem())
	return block, d.err()
}
