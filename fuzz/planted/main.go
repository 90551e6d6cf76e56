// Planted shows that the properties can fail. It plants one fault at a time, in an
// overlay that leaves the source as it is, and exits with status 1 unless a
// property reports the symptom that belongs to each. It then takes each slack out of
// the bounds of exact search, in the same way. Run it from the module's root:
//
//	go run ./fuzz/planted
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/localcode/localcode/kernel"
)

func main() {
	if err := run(); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

func run() error {
	dir, err := os.MkdirTemp("", "planted")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	var missed []error
	judge := func(name string, report []byte, err error) {
		if err != nil {
			missed = append(missed, fmt.Errorf("MISSED: %s\n\t%w", name, err))
		} else {
			fmt.Printf("caught: %s\n\t%.160s\n", name, report)
		}
	}
	for _, f := range faults {
		if f.path == kernel.AVX2 && kernel.Active() != kernel.AVX2 && kernel.Active() != kernel.AVX512 {
			fmt.Printf("skipped: %s, which cannot run here\n", f.name)
			continue
		}
		report, err := f.try(dir)
		judge(f.name, report, err)
	}
	tests, err := buildWithSlacks(dir)
	if err != nil {
		return errors.Join(append(missed, err)...)
	}
	for _, s := range slacks {
		report, err := s.try(tests)
		judge("no slack for "+s.name, report, err)
	}
	return errors.Join(missed...)
}

// try returns the line in which the property reports the fault.
func (f fault) try(dir string) (report []byte, err error) {
	overlay, err := f.plant(dir)
	if err != nil {
		return nil, err
	}
	cmd := exec.Command("go", "test", "-overlay="+overlay, "-vet=off", "-count=1",
		f.pkg, "-run=^"+f.test+"$", "-rapid.shrinktime=0s")
	cmd.Env = append(os.Environ(), "LOCALCODE_KERNEL="+string(f.path))
	out, err := cmd.CombinedOutput()
	report = regexp.MustCompile(`failed after \d+ tests: .*` + f.symptom + `.*`).Find(out)
	if err == nil || report == nil {
		return nil, fmt.Errorf("%s did not fail with %q:\n%s", f.test, f.symptom, out)
	}
	return report, nil
}

// plant writes the changed file to dir, and returns the path of an overlay that uses it.
func (f fault) plant(dir string) (overlay string, err error) {
	source, err := os.ReadFile(f.file)
	if err != nil {
		return "", err
	}
	find := regexp.MustCompile(f.find)
	if n := len(find.FindAllIndex(source, -1)); n != 1 {
		return "", fmt.Errorf("%s has %d places for the fault, want 1", f.file, n)
	}
	return writeOverlay(dir, map[string][]byte{f.file: find.ReplaceAll(source, []byte(f.with))})
}

// writeOverlay writes new sources for some files to dir, and returns the path of an overlay that uses them.
func writeOverlay(dir string, sources map[string][]byte) (overlay string, err error) {
	changed := map[string]string{}
	for file, source := range sources {
		changed[file] = filepath.Join(dir, filepath.Base(file))
		if err := os.WriteFile(changed[file], source, 0o600); err != nil {
			return "", err
		}
	}
	mapping, err := json.Marshal(struct{ Replace map[string]string }{changed})
	overlay = filepath.Join(dir, "overlay.json")
	return overlay, errors.Join(err, os.WriteFile(overlay, mapping, 0o600))
}
