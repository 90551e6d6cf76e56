package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A page is a Markdown file in the making, and the figures that it shows.
type page struct {
	text    strings.Builder
	figures map[string]figure
}

// writePage has fill compose a page, and then writes it and its figures. If
// fill fails, the files of an earlier run stay as they are.
func writePage(folder, name string, log io.Writer, fill func(*page) error) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	start, p := time.Now(), &page{figures: map[string]figure{}}
	p.paragraph("<!-- Written by bench/reproduce. Do not edit. -->")
	if err := fill(p); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for file, f := range p.figures {
		if err := f.save(filepath.Join(folder, file)); err != nil {
			return err
		}
	}
	path := filepath.Join(folder, name+".md")
	if err := os.WriteFile(path, []byte(strings.TrimSuffix(p.text.String(), "\n")), 0o666); err != nil {
		return err
	}
	fmt.Fprintf(log, "wrote %s in %.0f s\n", path, time.Since(start).Seconds())
	return nil
}

func (p *page) title(text string)   { p.paragraph("# " + text) }
func (p *page) heading(text string) { p.paragraph("## " + text) }

func (p *page) paragraph(sentences ...string) {
	p.text.WriteString(strings.Join(sentences, " ") + "\n\n")
}

// A table is rows of cells, the first being the header.
type table [][]string

func (t *table) add(cells ...string) { *t = append(*t, cells) }

func (p *page) table(t table) {
	for i, cells := range t {
		p.text.WriteString("| " + strings.Join(cells, " | ") + " |\n")
		if i == 0 {
			p.text.WriteString(strings.Repeat("|---", len(cells)) + "|\n")
		}
	}
	p.text.WriteString("\n")
}

func (p *page) figure(name, description string, f figure) {
	p.figures[name+".png"] = f
	p.paragraph(fmt.Sprintf("![%s](%s.png)", description, name))
}
