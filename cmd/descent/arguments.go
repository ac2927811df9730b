package main

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"

	"github.com/alecthomas/kong"
)

// parse is the parser's own Parse, with every fault a usage error.
func parse(parser *kong.Kong, args []string) (*kong.Context, error) {
	command, err := parser.Parse(args)
	if failed, ok := errors.AsType[*kong.ParseError](err); ok {
		command = failed.Context
	}
	if command != nil {
		err = cmp.Or(missingValue(command.Flags(), args), err)
	}
	if err != nil {
		return nil, usagef("%w (see --help)", err)
	}
	return command, nil
}

// flagLike matches a flag, known or misspelt, but no formula or negative number.
var flagLike = regexp.MustCompile(`^(-h$|--[a-z][a-z0-9-]*(=|$))`)

// missingValue finds a flag that has taken the next one for its value. The parser
// allows that, because a formula may begin with a minus.
func missingValue(flags []*kong.Flag, args []string) error {
	for i, next := range args[1:] {
		takesValue := slices.ContainsFunc(flags, func(f *kong.Flag) bool { return args[i] == "--"+f.Name && !f.IsBool() })
		if takesValue && flagLike.MatchString(next) {
			return fmt.Errorf("%s needs a value, and %s looks like a flag: if it is the value, write %[1]s=%[2]s", args[i], next)
		}
	}
	return nil
}

// verbatim keeps the bytes of a string. The parser's own way replaces those that
// are not UTF-8, and so turns a path into that of another file.
var verbatim kong.MapperFunc = func(ctx *kong.DecodeContext, target reflect.Value) error {
	token, err := ctx.Scan.PopValue("string")
	if err == nil {
		target.SetString(fmt.Sprint(token.Value))
	}
	return err
}

// decimal reads a whole number in base ten. The parser's own way takes 010 for 8.
var decimal kong.MapperFunc = func(ctx *kong.DecodeContext, target reflect.Value) error {
	var text string
	if err := ctx.Scan.PopValueInto("number", &text); err != nil {
		return err
	}
	if n, err := strconv.ParseInt(text, 10, 0); err == nil && target.CanInt() {
		target.SetInt(n)
		return nil
	}
	if n, err := strconv.ParseUint(text, 10, 64); err == nil && target.CanUint() {
		target.SetUint(n)
		return nil
	}
	return fmt.Errorf("%q is not a whole number in its range", text)
}

// givenFlags returns the names of the flags that the user wrote, in their order.
func givenFlags(line *kong.Context) (names []string) {
	for _, word := range line.Path {
		if word.Flag != nil {
			names = append(names, word.Flag.Name)
		}
	}
	return names
}
