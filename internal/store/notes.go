package store

import "encoding/json"

// SetNote stores a small value of the inbox's own, as JSON.
func (s *Store) SetNote(name string, value any) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return s.write(func(c *conn) error { return c.exec("INSERT OR REPLACE INTO notes VALUES (?, ?)", name, text) }, nil)
}

// Note reads what SetNote stored, or leaves value alone if there is nothing.
func (s *Store) Note(name string, value any) error {
	return s.read(func(c *conn) error {
		return c.query(func(r row) error {
			return damaged(json.Unmarshal([]byte(r.ColumnText(0)), value))
		}, "SELECT value FROM notes WHERE name = ?", name)
	})
}
