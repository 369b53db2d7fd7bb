// Package store keeps tasks and their event logs in SQLite. Whatever a method
// reports as written is on disk, and no reader sees anything before that.
package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/ncruces/go-sqlite3"

	"github.com/h2c/h2c/gen/toolserver"
	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/home"
)

const readers = 4

// A Store is one project's database. It is safe for concurrent use.
type Store struct {
	path    string
	files   []fs.FileInfo // as they were opened, in the order of suffixes
	readers pool
	writes  chan *write
	closing chan struct{}
	closed  chan error
	feeds   feeds
}

// Open opens the database at path, and creates or upgrades it if need be.
// It upgrades none that another process has open.
func Open(path string) (*Store, error) { return open(path, migrations()) }

// ErrNoTasks is what Visit returns where there is no database.
var ErrNoTasks = errors.New("this project has had no tasks")

// Visit opens a database for one use, whether or not an inbox has it open. It creates none.
func Visit(path string, use func(*Store) error) error {
	if _, err := os.Stat(path); os.IsNotExist(err) {
		return ErrNoTasks
	}
	s, err := Open(path)
	if err != nil {
		return err
	}
	defer s.Close()
	return use(s)
}

func open(path string, migrations []string) (*Store, error) {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, home.FileMode)
	if err != nil {
		return nil, api.ErrStorage.Errorf("cannot open the database: %w", err)
	}
	file.Close()

	s := &Store{
		path:    path,
		readers: pool{path: path, slots: make(chan struct{}, readers)},
		writes:  make(chan *write),
		closing: make(chan struct{}),
		closed:  make(chan error, 1),
		feeds:   feeds{byTask: map[string]*feed{}},
	}
	writer, err := s.openWriter(migrations)
	if errors.Is(err, sqlite3.FULL) || errors.Is(err, sqlite3.IOERR) { // even reading takes a little space
		s.spendReserve()
		writer, err = s.openWriter(migrations)
	}
	if err != nil {
		return nil, s.explain(err)
	}
	if err := s.adoptFiles(); err != nil {
		return nil, errors.Join(s.explain(err), writer.close())
	}
	s.keepReserve()
	go s.commitWrites(writer)
	return s, nil
}

// Close waits for the commit in progress. Later calls of any method fail.
func (s *Store) Close() error {
	err := s.readers.close() // first, because only a writer that is alone tidies the WAL away
	close(s.closing)
	return errors.Join(err, <-s.closed)
}

// read runs queries that see one state of the database.
func (s *Store) read(queries func(*conn) error) error {
	c, err := s.readers.take()
	if err != nil {
		return s.explain(err)
	}
	defer s.readers.give(c)
	return s.explain(c.transaction("BEGIN", queries))
}

// get is read for queries that have one result.
func get[T any](s *Store, queries func(*conn) (T, error)) (result T, err error) {
	err = s.read(func(c *conn) error {
		result, err = queries(c)
		return err
	})
	return result, err
}

// readTask is read for queries about one task, which has to exist.
func (s *Store) readTask(id string, queries func(*conn, head) error) error {
	return s.read(func(c *conn) error {
		task, err := c.head(id)
		if err != nil {
			return err
		}
		return queries(c, task)
	})
}

func (s *Store) query(scan func(row), sql string, args ...any) error {
	return s.read(func(c *conn) error { return c.each(scan, sql, args...) })
}

func (s *Store) number(sql string, args ...any) (int64, error) {
	return get(s, func(c *conn) (int64, error) { return c.number(sql, args...) })
}

var errClosed = api.ErrStopping.Errorf("the inbox is stopping; try again once it is back")

// explain turns an error of SQLite's into one that a caller can act on.
func (s *Store) explain(err error) error {
	switch {
	case err == nil || isVerdict(err):
		return err
	case errors.Is(err, sqlite3.FULL):
		return api.ErrStorage.Errorf("the disk that holds %s is full: free some space and try again (%w)", s.path, err)
	case errors.Is(err, sqlite3.CORRUPT), errors.Is(err, sqlite3.NOTADB):
		return api.ErrStorage.Errorf("the database %s is damaged: restore it, or move it away to start afresh (%w)", s.path, err)
	}
	return api.ErrStorage.Errorf("cannot use the database %s: %w", s.path, err)
}

// isVerdict reports whether err is about the request, and not a failure of the database.
func isVerdict(err error) bool {
	_, ok := errors.AsType[*toolserver.Error](err)
	return ok
}

// damaged marks a stored value that does not decode.
func damaged(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %s", sqlite3.CORRUPT, err.Error())
}
