package report

import (
	"fmt"

	"github.com/gridweave/gridweave/internal/numbers/human"
	"github.com/gridweave/gridweave/internal/results"
)

func describeOutages(p *page, stored *results.Stored, r *run) error {
	if !stored.Has(results.OutagesFile) {
		return nil
	}
	const most = 200
	unit, size := human.TimeUnit(r.makespan())
	t := &Table{
		Name: "outages", Labels: 1,
		Header: []string{
			"Down", "From (" + unit + ")", "For (" + unit + ")",
			"Jobs interrupted", "Lost work (core-hours)", "Time to recover (" + unit + ")",
		},
		Note: "Times count from the first submission. What has no length never came back. " +
			"Recovery lasts from the repair until the last job that was waiting then has started.",
	}
	rows := 0
	err := stored.Each(results.OutagesFile, func(row *results.Reader) {
		if from := row.Number("start"); rows < most {
			t.addFigures(row.Text("kind")+" "+row.Text("name"),
				(from-r.began.Seconds())/size, (row.Number("end")-from)/size,
				row.Number("jobs_interrupted"), row.Number("lost_work")/3600, row.Number("time_to_recover")/size)
		}
		rows++
	})
	if rows > most {
		t.Note += fmt.Sprintf(" These are the first %d; %s has all.", most, results.OutagesFile)
	}
	if rows > 0 {
		p.Sections = append(p.Sections, section{Title: "Outages", Tables: []*Table{t}})
	}
	return err
}
