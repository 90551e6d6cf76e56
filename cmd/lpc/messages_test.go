package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/localcode/localcode/lpc/dataset"
	"github.com/localcode/localcode/lpc/model"
	"github.com/localcode/localcode/testkit"
)

func TestWithFlags(t *testing.T) {
	files := []string{"a", "set", "Options.Use", `5" nails.csv`, "my Data.Labels\xff.csv"}
	for message, want := range map[string]string{
		"check Options.Format":                              "check --format",
		"train with dataset.Options.Missing":                "train with --missing",
		"the median (Settings.Quantile 0.5)":                "the median (--quantile 0.5)",
		"Settings.Preprocessing is odd":                     "--preprocess is odd",
		"set Data.Labels or Data.Targets":                   "give --task classify or --task regress",
		"set Options.Missing if so":                         "give --missing if so",
		"set Options.Header to false":                       "give --no-header",
		"set Options.Header to true or false":               "give --header or --no-header",
		`set Options.Decimal to "point" or "comma"`:         "give --decimal point or --decimal comma",
		`set Options.LabelColumn to "3", and`:               "give --label-column 3, and",
		`set Options.LabelColumn to "true"`:                 "give --label-column true",
		"set Options.LabelColumn to the number":             "give --label-column the number",
		`add "a", "b, c" to Options.Use for a key`:          `give --use a,"b, c" for a key`,
		`add "x" to Options.Categorical or Options.Ignore`:  "give --categorical x or --ignore x",
		`add "Options.Header" to Options.Use`:               "give --use Options.Header",
		`"\" set Options.Header" is odd; see Options.Keep`:  `"\" set Options.Header" is odd; see --keep`,
		`Options.Use:1: add "x" to Options.Use`:             "Options.Use:1: give --use x",
		`5" nails.csv: check Options.Format, or "x"`:        `5" nails.csv: check --format, or "x"`,
		"my Data.Labels\xff.csv: check Options.Format":      "my Data.Labels\xff.csv: check --format",
		"a.npz[Options.Keep]: give it to Options.LabelFile": "a.npz[Options.Keep]: give it to --labels",
		"Options.Unknown and MyOptions.Header":              "Options.Unknown and MyOptions.Header",
	} {
		if got := withFlags(message, files); got != want {
			t.Errorf("%s: got %s, want %s", message, got, want)
		}
	}
}

func TestUsersTextIsNotRewritten(t *testing.T) {
	enter(t, "Options.Format", "Options.Header,u,y\np,1,a\np,2,b\n", "Data.Labels", "a\n")
	outcome(t, "fit Options.Format --label-column y -o m.lpc", 0,
		`Options.Format: left out column "Options.Header": .*give --use Options.Header\n`)
	outcome(t, "fit Options.Format --labels=Data.Labels -o m.lpc", failed, `lpc: Options.Format:3: .* Data.Labels ends`)
}

// libraryStrings calls use with each string in the library's code, apart from struct tags.
func libraryStrings(t *testing.T, use func(file, text string)) {
	root := filepath.Join("..", "..")
	for _, folder := range []string{"lpc", "knn", "solve", "blas", "kernel", "internal"} {
		testkit.NoError(t, filepath.WalkDir(filepath.Join(root, folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file := testkit.Must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution))
			ast.Inspect(file, func(n ast.Node) bool {
				if literal, ok := n.(*ast.BasicLit); ok && literal.Kind == token.STRING {
					use(filepath.ToSlash(testkit.Must(filepath.Rel(root, path))), testkit.Must(strconv.Unquote(literal.Value)))
				}
				_, isField := n.(*ast.Field)
				return !isField
			})
			return nil
		}))
	}
}

func TestLibraryNamesNoFlags(t *testing.T) {
	flag := regexp.MustCompile(`[ (]--`)
	libraryStrings(t, func(file, text string) {
		if flag.MatchString(text) {
			t.Errorf("%s: %q names a flag", file, text)
		}
	})
}

// The packages that are checked are those whose options the command sets.
func TestEachOptionInAMessageHasAFlag(t *testing.T) {
	options := map[string]string{} // and where each is named
	for option := range optionFlags {
		options[option] = "optionFlags"
	}
	checked := regexp.MustCompile(`^lpc/(dataset|internal|model)/`)
	libraryStrings(t, func(file, text string) {
		for _, m := range bareOption.FindAllStringSubmatch(text, -1) {
			if checked.MatchString(file) {
				options[m[1]] = file
			}
		}
	})
	if options["Options.Header"] == "" {
		t.Error("the library's messages were not found")
	}
	train, _ := succeed(t, "train --help")
	predict, _ := succeed(t, "predict --help")
	flags := regexp.MustCompile(`(?m)^ +(?:-\w, )?--(?:\[no-\])?([\w-]+)`).FindAllStringSubmatch(train+predict, -1)
	owners := map[string][]reflect.Type{
		"Options":  {reflect.TypeFor[dataset.Options](), reflect.TypeFor[model.Options]()},
		"Settings": {reflect.TypeFor[model.Settings]()},
		"Data":     {reflect.TypeFor[model.Data[float32]]()},
	}
	for option, file := range options {
		owner, name, _ := strings.Cut(option, ".")
		if !slices.ContainsFunc(owners[owner], func(s reflect.Type) bool { _, ok := s.FieldByName(name); return ok }) {
			t.Errorf("%s: there is no %s", file, option)
		}
		flag, _, _ := strings.Cut(flagOf(option), " ")
		if !slices.ContainsFunc(flags, func(m []string) bool { return "--"+m[1] == flag }) {
			t.Errorf("%s: %s has the flag %q, which the command lacks", file, option, flag)
		}
	}
}
