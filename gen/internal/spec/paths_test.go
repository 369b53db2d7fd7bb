package spec

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestPathsAreRivalsWhereServeMuxRefusesThem(t *testing.T) {
	paths := []string{""}
	for i := 0; strings.Count(paths[i], "/") < 3; i++ {
		for _, segment := range []string{"/a", "/b", fmt.Sprintf("/{p%d}", i)} {
			paths = append(paths, paths[i]+segment)
		}
	}
	refused := func(patterns ...string) (panicked bool) {
		defer func() { panicked = recover() != nil }()
		mux := http.NewServeMux()
		for _, pattern := range patterns {
			mux.Handle(pattern+"/{$}", http.NotFoundHandler())
		}
		return false
	}
	for _, first := range paths {
		var tree PathTree
		tree.Add(cmp.Or(first, "/"))
		for _, second := range paths {
			if got := tree.rivals(segments(second), false, false); got != refused(first, second) {
				t.Errorf("%q beside %q: rivals is %v", second, first, got)
			}
		}
	}
}
