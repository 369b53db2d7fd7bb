package store

import (
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/ncruces/go-sqlite3"
)

// A conn is a connection that prepares each statement once.
type conn struct {
	db         *sqlite3.Conn
	statements map[string]*sqlite3.Stmt
}

type row = *sqlite3.Stmt

// errEnough stops a query early, without failing it.
var errEnough = errors.New("enough rows")

func connect(path string, flags sqlite3.OpenFlag) (*conn, error) {
	db, err := sqlite3.OpenFlags(path, flags)
	if err != nil {
		return nil, err
	}
	c := &conn{db: db, statements: map[string]*sqlite3.Stmt{}}
	if err := errors.Join(db.BusyTimeout(10*time.Second), db.Exec("PRAGMA cache_size = -1024")); err != nil {
		return nil, errors.Join(err, c.close())
	}
	return c, nil
}

func (c *conn) close() error {
	for _, statement := range c.statements {
		statement.Close()
	}
	return c.db.Close()
}

func (c *conn) exec(sql string, args ...any) error {
	return c.each(func(row) {}, sql, args...)
}

// each is query with a scan that cannot fail.
func (c *conn) each(scan func(row), sql string, args ...any) error {
	return c.query(func(r row) error { scan(r); return nil }, sql, args...)
}

// query calls scan for each row.
func (c *conn) query(scan func(row) error, sql string, args ...any) (err error) {
	statement := c.statements[sql]
	if statement == nil {
		if statement, _, err = c.db.PrepareFlags(sql, sqlite3.PREPARE_PERSISTENT); err != nil {
			return err
		}
		c.statements[sql] = statement
	}
	defer func() { _ = statement.Reset() }() // it would repeat Step's error

	for i, arg := range args {
		if err := bind(statement, i+1, arg); err != nil {
			return err
		}
	}
	for statement.Step() {
		if err := scan(statement); errors.Is(err, errEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return statement.Err()
}

// number returns the integer that a query selects, or 0 if it selects no row.
func (c *conn) number(sql string, args ...any) (n int64, err error) {
	err = c.each(func(r row) { n = r.ColumnInt64(0) }, sql, args...)
	return n, err
}

func bind(statement *sqlite3.Stmt, position int, arg any) error {
	switch value := arg.(type) {
	case int:
		return statement.BindInt(position, value)
	case int64:
		return statement.BindInt64(position, value)
	case float64:
		return statement.BindFloat(position, value)
	case string:
		return statement.BindText(position, value)
	case []byte:
		return statement.BindRawText(position, value)
	}
	return fmt.Errorf("cannot bind a %T", arg)
}

func (c *conn) transaction(begin string, body func(*conn) error) error {
	if err := c.exec(begin); err != nil {
		return err
	}
	err := body(c)
	if err == nil {
		err = c.exec("COMMIT")
	}
	if err != nil && !c.db.GetAutocommit() {
		err = errors.Join(err, c.exec("ROLLBACK"))
	}
	return err
}

// A pool lends read-only connections. It opens as few as it can, since each has its own memory.
type pool struct {
	path  string
	slots chan struct{}

	mu     sync.Mutex
	idle   []*conn
	closed bool
}

func (p *pool) take() (c *conn, err error) {
	p.slots <- struct{}{}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch last := len(p.idle) - 1; {
	case p.closed:
		err = errClosed
	case last >= 0:
		c, p.idle = p.idle[last], p.idle[:last]
	default:
		c, err = connect(p.path, sqlite3.OPEN_READONLY)
	}
	if err != nil {
		<-p.slots
	}
	return c, err
}

func (p *pool) give(c *conn) {
	p.mu.Lock()
	defer p.mu.Unlock()
	<-p.slots
	if p.closed {
		_ = c.close()
		return
	}
	p.idle = append(p.idle, c)
}

func (p *pool) close() (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, c := range p.idle {
		err = errors.Join(err, c.close())
	}
	p.idle, p.closed = nil, true
	return err
}
