package spec

import (
	"slices"
	"strings"
)

// anyArgument stands for a segment such as {id}, whatever its name.
const anyArgument = "{}"

// A PathTree holds routes' paths, and relates them as http.ServeMux does, which takes quadratic time to register them.
// The zero value is empty.
type PathTree struct {
	path     string // the one that ends here, if any
	children map[string]*PathTree
}

func segments(path string) []string {
	all := strings.Split(strings.TrimSuffix(path, "/"), "/")
	for i, segment := range all {
		if strings.HasPrefix(segment, "{") {
			all[i] = anyArgument
		}
	}
	return all
}

// Add adds a path.
func (t *PathTree) Add(path string) {
	for _, segment := range segments(path) {
		if t.children == nil {
			t.children = map[string]*PathTree{}
		}
		if t.children[segment] == nil {
			t.children[segment] = new(PathTree)
		}
		t = t.children[segment]
	}
	t.path = path
}

// Shadowed returns the wider path that has all the requests that a new one would take, or "".
func (t *PathTree) Shadowed(path string) string {
	if old := t.match(segments(path)); !slices.Equal(segments(old), segments(path)) {
		return old
	}
	return ""
}

// match returns the most specific path that takes every request of the given shape, or "".
func (t *PathTree) match(segments []string) string {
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

// rivals reports whether one of the paths shares requests with the given shape, and neither is the more specific.
// narrower and wider are whether the shape has been so at a segment on the way here.
func (t *PathTree) rivals(segments []string, narrower, wider bool) bool {
	if t == nil {
		return false
	}
	if len(segments) == 0 {
		return t.path != "" && narrower == wider
	}
	first, rest := segments[0], segments[1:]
	if first != anyArgument {
		return t.children[first].rivals(rest, narrower, wider) || t.children[anyArgument].rivals(rest, true, wider)
	}
	for segment, child := range t.children {
		if child.rivals(rest, narrower, wider || segment != anyArgument) {
			return true
		}
	}
	return false
}
