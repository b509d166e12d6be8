package workload

import (
	"fmt"
	"strconv"

	"github.com/gridweave/gridweave/clock"
	"github.com/gridweave/gridweave/internal/input/sheet"
)

// swfPart returns what the row says of the parts of a job, if the table has SWF's statuses and the job has a number.
func (p *tableParser) swfPart(r *record) (part swfPart, ok bool) {
	if !p.hasSWFNames {
		return part, false
	}
	number, err := strconv.ParseInt(p.cell(idRole), 10, 64)
	return swfPart{number, p.numberOrUnknown(statusRole), r.submit, r.runTime}, err == nil
}

// joinPart merges the row into an earlier job if it is a part of that job.
func (p *tableParser) joinPart(r *record) (joined bool, err error) {
	part, ok := p.swfPart(r)
	switch {
	case ok:
		return p.parts.join(p.Trace, part)
	case p.hasSWFNames && p.parts.isPart(part):
		return false, fmt.Errorf("the status %v marks a part of a job, and the row has no job number by which to join the parts; "+
			"number the jobs, or if the status means something else, give %s",
			part.status, p.layout.Renaming(p.columns[statusRole].header, sheet.Unused))
	}
	return p.joinResized(r.runTime)
}

// noteJob remembers the job that has just been added, if later rows may be parts of it.
func (p *tableParser) noteJob(r *record) {
	position := len(p.jobs.records) - 1
	if part, ok := p.swfPart(r); ok {
		p.parts.note(part, position)
	} else if p.isResizing() {
		p.resizing[p.slurmJob()] = position
	}
}

// A slurmJob names a job. Each cluster numbers its own.
type slurmJob struct{ cluster, id string }

// joinResized adds the row's run time to the job whose last record ended in a change of size, if there is one.
// Slurm records the rest of such a job as if it had been submitted anew.
func (p *tableParser) joinResized(runTime clock.Duration) (joined bool, err error) {
	if len(p.resizing) == 0 || runTime < 0 {
		return false, nil
	}
	position, isRest := p.resizing[p.slurmJob()]
	if !isRest {
		return false, nil
	}
	if err := p.jobs.records[position].lengthen(runTime); err != nil {
		return false, err
	}
	if !p.isResizing() {
		delete(p.resizing, p.slurmJob())
	}
	p.skip(JobStep)
	p.remarkOnce("some jobs changed their size (RESIZING): each is one job of its first size, with the run time of all its records")
	return true, nil
}

func (p *tableParser) slurmJob() slurmJob { return slurmJob{p.cell(siteRole), p.cell(idRole)} }

func (p *tableParser) isResizing() bool {
	return p.cell(idRole) != "" && p.cell(statusRole) == "RESIZING"
}
