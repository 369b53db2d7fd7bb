package store

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"time"

	"github.com/ncruces/go-sqlite3"

	api "github.com/h2c/h2c/generated/inbox"
)

//go:embed migrations/*.sql
var migrationFiles embed.FS

// migrations returns the steps from an empty file to today's format. A
// database's format version, its user_version, is how many it has had.
func migrations() []string {
	names, _ := fs.Glob(migrationFiles, "migrations/*.sql")
	steps := make([]string, len(names))
	for i, name := range names {
		step, _ := migrationFiles.ReadFile(name)
		steps[i] = string(step)
	}
	return steps
}

// upgradePatience allows for another command that is passing through, or upgrading too. A test lowers it.
var upgradePatience = 2 * time.Second

func (s *Store) openWriter(migrations []string) (*conn, error) {
	err := s.upgrade(migrations)
	for deadline := time.Now().Add(upgradePatience); errors.Is(err, sqlite3.BUSY) && time.Now().Before(deadline); {
		time.Sleep(rand.N(20 * time.Millisecond))
		err = s.upgrade(migrations)
	}
	if errors.Is(err, sqlite3.BUSY) {
		return nil, api.ErrStorage.Errorf("an older h2c is using the database %s, which this one has to upgrade: "+
			"stop that inbox or hub first, as `h2c disable` does", s.path)
	}
	if err != nil {
		return nil, err
	}

	writer, err := connect(s.path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return nil, err
	}
	// A WAL of about 1 MB leaves a nearly full disk to the database, which must grow for a checkpoint to succeed.
	if err := writer.db.Exec(durable + "PRAGMA wal_autocheckpoint = 250; PRAGMA journal_size_limit = 2097152"); err != nil {
		return nil, errors.Join(err, writer.close())
	}
	if _, err := s.formatVersion(writer, len(migrations)); err != nil { // now that no other process can change it
		return nil, errors.Join(err, writer.close())
	}
	return writer, nil
}

// durable makes a commit outlast a power cut. On macOS a plain fsync leaves it in the drive's cache.
const durable = "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"

// upgrade brings the database to the newest format. If it must change for that, and another
// process has it open, the error is sqlite3.BUSY.
func (s *Store) upgrade(migrations []string) error {
	// A reader looks first, because even opening a database for writing can change it.
	reader, err := connect(s.path, sqlite3.OPEN_READONLY)
	if err != nil {
		return err
	}
	version, err := s.formatVersion(reader, len(migrations))
	if err := errors.Join(err, reader.close()); err != nil || version == len(migrations) {
		return err
	}

	c, err := connect(s.path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return err
	}
	defer c.close()
	setup := "PRAGMA busy_timeout = 0; PRAGMA locking_mode = EXCLUSIVE"
	if version == 0 {
		setup = "PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL"
	}
	if err := c.db.Exec(durable + setup); err != nil {
		return err
	}
	return c.transaction("BEGIN IMMEDIATE", func(c *conn) error { return s.migrate(c, migrations) })
}

func (s *Store) migrate(c *conn, migrations []string) error {
	version, err := s.formatVersion(c, len(migrations)) // another process may have been quicker
	if err != nil {
		return err
	}
	for _, step := range migrations[version:] {
		if err := c.db.Exec(step); err != nil {
			return err
		}
	}
	return c.db.Exec(fmt.Sprint("PRAGMA user_version = ", len(migrations)))
}

func (s *Store) formatVersion(c *conn, newest int) (int, error) {
	version, err := c.number("PRAGMA user_version")
	if version < 0 || version > int64(newest) {
		return 0, api.ErrStorage.Errorf("the database %s has format %d, from a newer h2c; this one reads up to format %d: upgrade h2c",
			s.path, version, newest)
	}
	return int(version), err
}
