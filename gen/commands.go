package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/h2c/h2c/gen/internal/project"
	"github.com/h2c/h2c/gen/internal/spec"
)

func generate(args []string, stdout, stderr io.Writer) int {
	return update(args, stdout, stderr, project.Plan, apply)
}

func initialize(args []string, stdout, stderr io.Writer) int {
	plan := func(paths project.Paths) (*project.Update, error) { return project.Init(paths, commandLine(args)) }
	return update(args, stdout, stderr, plan, apply)
}

func check(args []string, stdout, stderr io.Writer) int {
	return update(args, stdout, stderr, project.Plan, func(u *project.Update, _ io.Writer) error {
		var stale strings.Builder
		for _, c := range u.Changes {
			fmt.Fprintf(&stale, "%s is out of date\n", c.Path)
		}
		if stale.Len() > 0 {
			return fmt.Errorf("%srun: %s", &stale, commandLine(args))
		}
		return nil
	})
}

func printSchema(args []string, stdout, stderr io.Writer) int {
	if len(args) > 0 {
		return explain("gen", usage, errors.New("schema takes no arguments"), stdout, stderr)
	}
	if _, err := stdout.Write(spec.EditorSchema()); err != nil {
		fmt.Fprintln(stderr, err)
		return failed
	}
	return succeeded
}

// update plans an update of the project that the flags name, and hands it to act.
func update(args []string, stdout, stderr io.Writer, plan func(project.Paths) (*project.Update, error), act func(*project.Update, io.Writer) error) int {
	paths, err := parsePaths(args)
	if err != nil {
		return explain("gen", usage, err, stdout, stderr)
	}
	u, err := plan(paths)
	if err == nil {
		for _, warning := range u.Warnings {
			fmt.Fprintln(stderr, warning)
		}
		for _, orphan := range u.Orphans {
			fmt.Fprintln(stderr, orphan)
		}
		err = act(u, stdout)
	}
	if missing, ok := errors.AsType[*fs.PathError](err); ok && missing.Path == paths.Spec && errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no %s; name the spec with -spec, or start one with gen init", paths.Spec)
	}
	if err != nil {
		fmt.Fprintln(stderr, err)
		return failed
	}
	return succeeded
}

func parsePaths(args []string) (paths project.Paths, err error) {
	flags := newFlags()
	stringFlag(flags, &paths.Spec, "spec", "tools.yaml")
	stringFlag(flags, &paths.Out, "out", "generated")
	stringFlag(flags, &paths.Handlers, "handlers", "handlers")
	stringFlag(flags, &paths.Docs, "docs", "docs")
	stringFlag(flags, &paths.TypeScript, "ts", "")
	err = flags.Parse(args)
	if err == nil && flags.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q", flags.Arg(0))
	}
	return paths, err
}

func apply(u *project.Update, stdout io.Writer) error {
	if err := u.Apply(); err != nil {
		return err
	}
	var created strings.Builder
	for _, c := range u.Changes {
		if c.HandOwned {
			fmt.Fprintf(&created, "created %s\n", c.Path)
		}
	}
	_, err := io.WriteString(stdout, created.String())
	return err
}

// commandLine is the command that generates with the same flags.
func commandLine(args []string) string {
	line := []string{"go tool gen"}
	for _, arg := range args {
		if strings.ContainsAny(arg, " \t\n\"") {
			arg = strconv.Quote(arg)
		}
		line = append(line, arg)
	}
	return strings.Join(line, " ")
}
