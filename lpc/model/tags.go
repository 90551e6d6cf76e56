package model

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/localcode/localcode/internal/check"
	"github.com/localcode/localcode/lpc"
)

// set yields the tags and the value of each setting that is set.
func (s Settings) set(yield func(reflect.StructTag, reflect.Value) bool) {
	for field, v := range reflect.ValueOf(s).Fields() {
		if !v.IsZero() && !yield(field.Tag, reflect.Indirect(v)) {
			return
		}
	}
}

// Or returns s with each field that is not set taken from other.
func (s Settings) Or(other Settings) Settings {
	for field, v := range reflect.ValueOf(&s).Elem().Fields() {
		if v.IsZero() {
			v.Set(reflect.ValueOf(other).FieldByIndex(field.Index))
		}
	}
	return s
}

// String returns the flags of the lpc command that pin the settings.
func (s Settings) String() string {
	var flags []string
	for tag, v := range s.set {
		switch name := tag.Get("name"); {
		case v.Equal(reflect.ValueOf(true)):
			flags = append(flags, "--"+name)
		case v.Equal(reflect.ValueOf(false)):
			flags = append(flags, "--no-"+name)
		case name == "nearest" && s.Nearest == AllAnchors:
			flags = append(flags, "--all-anchors")
		default:
			flags = append(flags, fmt.Sprintf("--%s %v", name, v))
		}
	}
	return strings.Join(flags, " ")
}

// checkFields returns an error unless each setting has a value that its tags allow.
func (s Settings) checkFields() (err error) {
	for tag, v := range s.set {
		if names := strings.Fields(tag.Get("oneof")); len(names) > 0 && !slices.Contains(names, v.String()) {
			return fmt.Errorf("%w: %s is %q, but must be one of %v", lpc.ErrSetting, tag.Get("name"), v, names)
		}
		var low, high float64
		if n, _ := fmt.Sscan(tag.Get("range"), &low, &high); n == 2 {
			err = cmp.Or(err, check.Within(tag.Get("name"), v.Convert(reflect.TypeFor[float64]()).Float(), low, high))
		}
	}
	return err
}
