package main

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/alecthomas/kong"
)

// optionFlags gives the flags that are not named after their fields of dataset.Options, model.Options or model.Data.
var optionFlags = map[string]string{
	"Options.Balanced":     "--class-weight balanced",
	"Options.ClassWeights": "--class-weight",
	"Options.GroupColumn":  "--group",
	"Options.LabelFile":    "--labels",
	"Options.WeightColumn": "--weight",
	"Data.Anchors":         "--anchors-file",
	"Data.Groups":          "--group",
	"Data.Labels":          "--task classify",
	"Data.Targets":         "--task regress",
	"Data.Weights":         "--weight",
}

// flagOf returns the flag for an option such as Options.Header, or "" if it has none.
func flagOf(option string) string {
	owner, name, _ := strings.Cut(option, ".")
	for _, command := range []reflect.Type{reflect.TypeFor[trainCommand](), reflect.TypeFor[predictCommand]()} {
		if field, ok := command.FieldByName(name); ok && owner != "Data" {
			return "--" + cmp.Or(field.Tag.Get("name"), strings.ToLower(wordStart.ReplaceAllString(name, "-$0")))
		}
	}
	return optionFlags[option]
}

// The parts of the library's messages.
const (
	optionPattern = `\b(?:dataset\.|model\.)?((?:Options|Settings|Data)\.[A-Z]\w*)`
	quotedPattern = `"(?:[^"\\]|\\.)*"`
	valuePattern  = `(` + quotedPattern + `|true\b|false\b)`
	listPattern   = `(` + quotedPattern + `(?:, ` + quotedPattern + `)*)`
	keyPattern    = `\[[^\]]*\]:` // of an array, as in a.npz[key]:
)

var (
	bareOption = regexp.MustCompile(optionPattern)
	addAdvice  = regexp.MustCompile(`\badd ` + listPattern + ` to ` + optionPattern + `(?: or ` + optionPattern + `)?`)
	setAdvice  = regexp.MustCompile(`\bset ` + optionPattern +
		`(?: to\b(?: ` + valuePattern + `(?: or ` + valuePattern + `)?)?)?`)
	quoted    = regexp.MustCompile(quotedPattern)
	plainWord = regexp.MustCompile(`^"[\pL\pN_.]+"$`) // which a shell takes without the quotes
	wordStart = regexp.MustCompile(`\B[A-Z]`)
)

// withFlags restates a message of the library in terms of the command's flags:
//
//	Options.Format                                  --format
//	set Options.Header to true or false             give --header or --no-header
//	set Options.LabelColumn to "kind"               give --label-column kind
//	add "a", "b" to Options.Ignore or Options.Use   give --ignore a,b or --use a,b
//
// It leaves the user's own text alone: what is in quotes, and the names of the files and their arrays.
func withFlags(message string, files []string) string {
	var own []string
	for _, name := range files {
		if strings.Contains(name, `"`) || bareOption.MatchString(name) {
			own = append(own, regexp.QuoteMeta(string([]rune(name)))) // a pattern must be UTF-8
		}
	}
	ownText := strings.Join(append(own, quotedPattern, keyPattern), "|")
	phrase := regexp.MustCompile(fmt.Sprintf("(%s)|%s|%s|%s", ownText, addAdvice, setAdvice, bareOption))
	return phrase.ReplaceAllStringFunc(message, func(text string) string {
		if isOwn := phrase.FindStringSubmatch(text)[1] != ""; isOwn {
			return text
		}
		return restate(text)
	})
}

// restate turns one piece of advice, or the name of one option, into flags.
func restate(text string) string {
	var choices []string
	if m := addAdvice.FindStringSubmatch(text); m != nil {
		list, options := quoted.FindAllString(m[1], -1), m[2]+" "+m[3]
		for _, option := range strings.Fields(options) {
			choices = append(choices, flagWith(option, list...))
		}
	} else if m := setAdvice.FindStringSubmatch(text); m != nil {
		option, value, other := m[1], m[2], m[3]
		if choices = []string{flagWith(option, value)}; other != "" {
			choices = append(choices, flagWith(option, other))
		}
	} else {
		return flagWith(bareOption.FindStringSubmatch(text)[1], "")
	}
	return "give " + strings.Join(choices, " or ")
}

// flagWith returns what to type to give an option some Go literals, or just its flag for "".
// An option without a flag keeps its name.
func flagWith(option string, values ...string) string {
	flag := cmp.Or(flagOf(option), option)
	switch values[0] {
	case "", "true":
		return flag
	case "false":
		return strings.Replace(flag, "--", "--no-", 1)
	}
	var words []string
	for _, value := range values {
		if plainWord.MatchString(value) {
			value = strings.Trim(value, `"`)
		}
		words = append(words, value)
	}
	return flag + " " + strings.Join(words, ",")
}

// filesOf returns the names of the files on a command line.
func filesOf(command *kong.Context) (inputs []string, output string) {
	for _, path := range command.Path {
		switch f := path.Flag; {
		case path.Positional != nil:
			inputs = append(inputs, path.Positional.Target.String())
		case f != nil && f.Name == "output":
			output = f.Target.String()
		case f != nil && f.PlaceHolder == "FILE":
			inputs = append(inputs, f.Target.String())
		}
	}
	return inputs, output
}
