package cmd

import (
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// status shows notices and, on a terminal, a progress bar that keeps out of their way.
type status struct {
	app      *app
	quiet    bool
	terminal bool

	mutex sync.Mutex // guards the bar, because a notice of a lost worker can come at any time
	bar   *progressbar.ProgressBar
}

func (a *app) newStatus(quiet bool) *status {
	file, ok := a.stderr.(*os.File)
	return &status{app: a, quiet: quiet, terminal: ok && term.IsTerminal(int(file.Fd()))}
}

func (s *status) notice(text string) {
	if !s.quiet {
		s.clear()
		s.app.printToStderr("notice: " + text)
	}
}

// show moves the bar. Like clear it ignores the bar's errors, since the work does not depend on the bar.
func (s *status) show(unit string, done, expected int64) {
	if s.quiet || !s.terminal {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.bar == nil {
		s.bar = progressbar.NewOptions64(max(expected, 1),
			progressbar.OptionSetWriter(s.app.stderr), progressbar.OptionSetDescription(unit),
			progressbar.OptionShowCount(),
			progressbar.OptionSetPredictTime(true), progressbar.OptionSetWidth(24),
			progressbar.OptionThrottle(100*time.Millisecond))
	}
	if done >= s.bar.GetMax64() {
		s.bar.ChangeMax64(done + done/50 + 1) // a model made more jobs than its mean
	}
	_ = s.bar.Set64(done)
}

func (s *status) clear() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.bar != nil {
		_ = s.bar.Clear()
	}
}
