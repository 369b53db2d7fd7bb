package store

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"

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

func (s *Store) openWriter(migrations []string) (*conn, error) {
	// A reader looks first, because even opening a database for writing can change it.
	var version int
	err := s.read(func(c *conn) (err error) {
		version, err = s.formatVersion(c, len(migrations))
		return err
	})
	if err != nil {
		return nil, err
	}

	writer, err := connect(s.path, sqlite3.OPEN_READWRITE)
	if err != nil {
		return nil, err
	}
	if version == 0 {
		err = writer.db.Exec("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL")
	}
	// A WAL of about 1 MB leaves a nearly full disk to the database, which must grow for a checkpoint to succeed.
	err = errors.Join(err, writer.db.Exec("PRAGMA synchronous = FULL; PRAGMA wal_autocheckpoint = 250; PRAGMA journal_size_limit = 2097152"))
	if err == nil && version < len(migrations) {
		err = writer.transaction("BEGIN IMMEDIATE", func(c *conn) error { return s.migrate(c, migrations) })
	}
	if err != nil {
		return nil, errors.Join(err, writer.close())
	}
	return writer, nil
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
