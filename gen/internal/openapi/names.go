package openapi

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"

	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/internal/unique"
)

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

func words(text string) []string { return word.FindAllString(text, -1) }

// take returns a name that is free and short enough for model APIs.
func take(names unique.Names, name string) string {
	return names.TakeOr(shorten(name), func(number string) string { return shorten(name + "_" + number) })
}

// shorten cuts a long name, and ends it with a checksum, so that it does not depend on what other names there are.
func shorten(name string) string {
	if len(name) <= spec.MaxName {
		return name
	}
	sum := fmt.Sprintf("_%08x", crc32.ChecksumIEEE([]byte(name)))
	return name[:spec.MaxName-len(sum)] + sum
}

// nameTools names all operations, so that a tool's name does not depend on the selection.
// An id that is a valid name as it stands comes first.
func nameTools(ops []*operation) {
	taken := unique.Names{}
	for _, op := range ops {
		if id := op.OperationID; spec.IsToolName(id) && !taken.Has(id) {
			op.name = take(taken, id)
		}
	}
	for _, op := range ops {
		if op.name != "" {
			continue
		}
		name := toolName(op.OperationID)
		if words(name) == nil {
			name = strings.Join(words(strings.ToLower(op.method)+strings.ReplaceAll(op.path, "{", "by ")), "_")
		}
		op.name = take(taken, name)
	}
}

func toolName(id string) string { return strings.ReplaceAll(spec.PortableName(id), ".", "_") }

// nameArguments gives each argument its key. Where two want the same, the earlier has it, and the other gets its place as a prefix.
func nameArguments(args []*argument) {
	taken := unique.Names{}
	for _, a := range args {
		if spec.IsArgumentName(a.Name) && !taken.Has(a.Name) {
			a.key = take(taken, a.Name)
		}
	}
	for _, a := range args {
		if a.key != "" {
			continue
		}
		key := cmp.Or(strings.Trim(strings.ReplaceAll(spec.PortableName(a.Name), "__", "_"), "_"), "argument")
		if taken.Has(key) {
			key = a.prefix() + "_" + key
		}
		a.key = take(taken, key)
	}
}
