package main

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// parserOptions are where the command reads flags otherwise than kong would.
func parserOptions() []kong.Option {
	return []kong.Option{
		kong.KindMapper(reflect.Int, kong.MapperFunc(decodeInteger)),
		kong.KindMapper(reflect.Uint64, kong.MapperFunc(decodeInteger)),
		kong.PostBuild(func(k *kong.Kong) error {
			// Of the settings, fit has only the coder's.
			commands := k.Model.Children
			fit := commands[slices.IndexFunc(commands, func(n *kong.Node) bool { return n.Name == "fit" })]
			fit.Flags = slices.DeleteFunc(fit.Flags, func(f *kong.Flag) bool { return f.Tag.Group == "Classifier" })
			return nil
		}),
	}
}

// decodeInteger reads a whole number in base 10. Kong would take 010 for octal.
func decodeInteger(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("whole number", &text); err != nil {
		return err
	}
	if _, err := fmt.Sscanf(text+"\n", "%d\n", target.Addr().Interface()); err != nil {
		return fmt.Errorf("expected a whole number, but got %q", text)
	}
	return nil
}

// expandShortOutput rewrites -o=FILE, in which kong would take the sign for part of the name.
func expandShortOutput(args []string) []string {
	args = slices.Clone(args)
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		if file, ok := strings.CutPrefix(args[i], "-o="); ok {
			args[i] = "--output=" + file
		}
	}
	return args
}

// checkPositive refuses 0 or less for a setting in which 0 stands for not given.
func checkPositive(command *kong.Context) error {
	for _, path := range command.Path {
		f := path.Flag
		if f == nil || f.Group == nil {
			continue
		}
		if f.Target.CanInt() && f.Target.Int() <= 0 || f.Target.CanFloat() && f.Target.Float() <= 0 {
			return fmt.Errorf("--%s is %v, but must be above 0", f.Name, f.Target)
		}
	}
	return nil
}
