// Package project identifies a directory that has an inbox, and the state that h2c keeps for it.
package project

import (
	"cmp"
	"crypto/md5"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/h2c/h2c/internal/atomicfile"
	"github.com/h2c/h2c/internal/home"
)

// Ports derived from projects' paths lie in this range.
const (
	FirstPort = 9200
	LastPort  = 9799
)

const hubPort = 9190

// A Project is a directory, by the name that Resolve gives it.
type Project struct {
	Dir  string
	Home home.Dir
	// Former is where the directory was, as long as its state is still kept under that name.
	Former string
}

// At returns the project in dir. Without one it is CLAUDE_PROJECT_DIR, else the working directory.
// If that is no directory, the project comes with an error.
func At(dir string) (Project, error) {
	h, err := home.Find()
	if err != nil {
		return Project{}, err
	}
	dir, err = filepath.Abs(cmp.Or(dir, os.Getenv("CLAUDE_PROJECT_DIR"), "."))
	if err != nil {
		return Project{}, fmt.Errorf("finding the project: %w", err)
	}
	p := Project{Dir: Resolve(dir), Home: h}
	info, err := os.Stat(p.Dir)
	if err != nil {
		return p, fmt.Errorf("finding the project: %w", err)
	}
	if !info.IsDir() {
		return p, fmt.Errorf("the project %s is not a directory", p.Dir)
	}
	return p, nil
}

// Named returns the project that has had an inbox at a path, whatever is there now.
func Named(h home.Dir, path string) (Project, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return Project{}, err
	}
	for _, dir := range []string{path, Resolve(path)} {
		if p := (Project{Dir: dir, Home: h}); p.Known() {
			return p, nil
		}
	}
	return Project{}, fmt.Errorf("%s has had no inbox; `h2c status --all` lists those that have", path)
}

// Hub returns what stands for a project where the user's hub is meant. Its directory is its state folder.
func Hub() (Project, error) {
	h, err := home.Find()
	return Project{Dir: h.Hub(), Home: h}, err
}

// IsHub reports whether p came from Hub.
func (p Project) IsHub() bool { return p.Dir == p.Home.Hub() }

// Known reports whether the project has had an inbox.
func (p Project) Known() bool {
	_, err := os.Stat(p.Path(dirFile))
	return err == nil && p.Home != ""
}

// All returns every project that has had an inbox.
func All(h home.Dir) ([]Project, error) {
	entries, err := os.ReadDir(h.Path("projects"))
	if err != nil && !os.IsNotExist(err) {
		return nil, err
	}
	var projects []Project
	for _, entry := range entries {
		if dir, err := os.ReadFile(h.Path("projects", entry.Name(), dirFile)); err == nil {
			projects = append(projects, Project{Dir: string(dir), Home: h})
		}
	}
	return projects, nil
}

// Name is the last element of the project's path.
func (p Project) Name() string { return filepath.Base(p.Dir) }

// IsCalled reports whether a name is the project's own, or a full path that leads to it.
func (p Project) IsCalled(name string) bool {
	return name == p.Name() || filepath.IsAbs(name) && Resolve(name) == p.Dir
}

// ID stands for the project in file names. It is short because a socket's path has to be.
func (p Project) ID() string { return idOf(p.Dir) }

func idOf(dir string) string {
	sum := sha256.Sum256([]byte(dir))
	return hex.EncodeToString(sum[:8])
}

func (p Project) stateID() string { return idOf(cmp.Or(p.Former, p.Dir)) }

const (
	dirFile  = "directory"
	portFile = "port"
)

// Path returns the path of a file in the project's state folder.
func (p Project) Path(elem ...string) string {
	if p.IsHub() {
		return filepath.Join(p.Dir, filepath.Join(elem...))
	}
	return p.Home.Path("projects", p.stateID(), filepath.Join(elem...))
}

// Database is the path of the project's tasks.
func (p Project) Database() string { return p.Path("tasks.db") }

// Log is the path of the log of an inbox that runs in the background.
func (p Project) Log() string { return p.Path("inbox.log") }

// Presence is the path of a file outside ~/.h2c that the project's inbox keeps locked.
func (p Project) Presence() string { return filepath.Join(p.Home.Running(), p.stateID()) }

// Prepare creates the project's state folder.
func (p Project) Prepare() error {
	if err := p.Home.Prepare(); err != nil {
		return err
	}
	if err := os.MkdirAll(p.Path(), home.DirMode); err != nil {
		return err
	}
	p.recordIdentity()
	dir := cmp.Or(p.Former, p.Dir)
	if recorded, _ := os.ReadFile(p.Path(dirFile)); string(recorded) == dir {
		return nil
	}
	return atomicfile.Write(p.Path(dirFile), []byte(dir), home.FileMode)
}

// DerivedPort is the port that the original h2c's clients compute from the path.
func (p Project) DerivedPort() int {
	if p.IsHub() {
		return hubPort
	}
	sum := md5.Sum([]byte(p.Dir))
	return FirstPort + int(binary.BigEndian.Uint16(sum[:]))%(LastPort-FirstPort+1)
}

// RememberedPort is the port that the inbox moved to when its own was taken, or 0.
func (p Project) RememberedPort() int {
	text, _ := os.ReadFile(p.Path(portFile))
	port, _ := strconv.Atoi(string(text))
	return port
}

// RememberPort sets what RememberedPort returns.
func (p Project) RememberPort(port int) error {
	return atomicfile.Write(p.Path(portFile), []byte(strconv.Itoa(port)), home.FileMode)
}
