// Planted shows that the properties can fail. It plants one fault at a time, in an
// overlay that leaves the source as it is, and exits with status 1 unless a
// property reports the symptom that belongs to each. Run it from the module's root:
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
	status := 0
	for _, f := range faults {
		if f.path == kernel.AVX2 && kernel.Active() != kernel.AVX2 && kernel.Active() != kernel.AVX512 {
			fmt.Printf("skipped: %s, which cannot run here\n", f.name)
		} else if report, err := f.try(); err != nil {
			fmt.Printf("MISSED: %s\n\t%v\n", f.name, err)
			status = 1
		} else {
			fmt.Printf("caught: %s\n\t%s %.140s\n", f.name, f.test, report)
		}
	}
	os.Exit(status)
}

// try returns the line in which the property reports the fault.
func (f fault) try() (report []byte, err error) {
	dir, err := os.MkdirTemp("", "planted")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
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
	changed, overlay := filepath.Join(dir, filepath.Base(f.file)), filepath.Join(dir, "overlay.json")
	mapping, err := json.Marshal(struct{ Replace map[string]string }{map[string]string{f.file: changed}})
	return overlay, errors.Join(err,
		os.WriteFile(changed, find.ReplaceAll(source, []byte(f.with)), 0o600), os.WriteFile(overlay, mapping, 0o600))
}
