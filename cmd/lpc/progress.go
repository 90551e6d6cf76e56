package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A progressBar shows a bar for one stage after another, on a terminal only.
type progressBar struct {
	terminal *os.File
	stage    string
	bar      *progressbar.ProgressBar
}

func (c *console) newProgressBar() *progressBar {
	if f, ok := c.log.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return &progressBar{terminal: f}
	}
	return &progressBar{}
}

func (m *progressBar) count(stage string, done, total int) { m.show(stage, int64(done), int64(total)) }

// show updates the bar, which is a spinner if total is −1. A failure to draw
// is no reason to stop the work.
func (m *progressBar) show(stage string, done, total int64) {
	if m.terminal == nil || total == 0 {
		return
	}
	if m.bar == nil || stage != m.stage {
		m.clear()
		m.stage, m.bar = stage, progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(m.terminal),
			progressbar.OptionSetDescription(stage),
			progressbar.OptionSetWidth(30),
			progressbar.OptionThrottle(50*time.Millisecond),
			progressbar.OptionSetSpinnerChangeInterval(0),
			progressbar.OptionClearOnFinish(),
		)
	}
	_ = m.bar.Set64(done)
}

// clear removes the bar, so that text can be printed.
func (m *progressBar) clear() {
	if m.bar != nil {
		_ = m.bar.Clear()
		m.bar = nil
	}
}
