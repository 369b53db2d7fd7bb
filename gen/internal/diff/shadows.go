package diff

import (
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/spec"
)

// anyArgument stands for a segment such as {id}, whatever its name.
const anyArgument = "{}"

// findShadowedRoutes finds new paths, such as /notes/newest, that take requests from an old one, such as /notes/{id}.
func (d *differ) findShadowedRoutes(section *place, before, after []*spec.Tool) {
	olds := new(pathTree)
	for _, t := range before {
		olds.add(t.HTTP.Path)
	}
	for _, t := range after {
		path := t.HTTP.Path
		if old := olds.match(segments(path)); old != "" && !slices.Equal(segments(old), segments(path)) {
			p := section.field(t.Name).field("http").at(t.HTTP.At("path"))
			d.report(p, routeShadowed, "%s takes requests that went to %s", path, old)
		}
	}
}

func segments(path string) []string {
	return each(strings.Split(strings.TrimSuffix(path, "/"), "/"), func(segment string) string {
		if strings.HasPrefix(segment, "{") {
			return anyArgument
		}
		return segment
	})
}

// A pathTree routes as http.ServeMux does, which takes quadratic time to register paths with arguments.
type pathTree struct {
	path     string // the one that ends here, if any
	children map[string]*pathTree
}

func (t *pathTree) add(path string) {
	for _, segment := range segments(path) {
		if t.children == nil {
			t.children = map[string]*pathTree{}
		}
		if t.children[segment] == nil {
			t.children[segment] = new(pathTree)
		}
		t = t.children[segment]
	}
	t.path = path
}

// match returns the most specific path that takes every request of the given shape, or "".
func (t *pathTree) match(segments []string) string {
	if t == nil {
		return ""
	}
	if len(segments) == 0 {
		return t.path
	}
	if path := t.children[segments[0]].match(segments[1:]); path != "" || segments[0] == anyArgument {
		return path
	}
	return t.children[anyArgument].match(segments[1:])
}
