package project

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

//go:embed starter.yaml
var starter []byte

// Init is [Plan] for a new project. It writes a starter spec if there is none,
// and its update adds a main.go, unless there is one, that runs directive on go generate.
func Init(paths Paths, directive string) (*Update, error) {
	if _, err := packageIn("."); err != nil {
		return nil, err
	}
	if missing(paths.Spec) {
		if err := (Change{Path: paths.Spec, Content: starter}).apply(); err != nil {
			return nil, err
		}
	}
	u, err := Plan(paths)
	if err != nil {
		return nil, err
	}
	if !missing("main.go") {
		return u, nil
	}
	if len(goFiles(".")) > 0 && packageName(".") != "main" {
		return nil, errors.New("this directory holds a library, so main.go cannot go here; run gen init in a new one, such as " + filepath.Join("cmd", "server"))
	}
	return u, u.compare([]target{{".", u.emitter.Main(directive), true}})
}

func missing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}
