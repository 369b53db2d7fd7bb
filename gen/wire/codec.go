// Package wire reads, writes and checks the JSON of generated types, without reflection.
//
// A generated type has one [Func] that serves both directions, so what is
// written can always be read back. The rules are JSON Schema's: keys are
// case-sensitive, null is not a zero value, 1.0 is an integer and lengths count
// code points.
package wire

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/h2c/h2c/gen/internal/phrase"
)

// MaxDepth is how deep arrays and objects may nest in a caller's input.
const MaxDepth = 100

// maxOwnDepth is the limit elsewhere. It is far higher, so that any input can be stored inside other values.
const maxOwnDepth = 10_000

const (
	maxProblems = 8        // enough to fix a call in one more try
	maxPooled   = 16 << 10 // larger buffers are left to the collector
)

// A Func moves one value between JSON and *v, in the direction of the Codec.
type Func[T any] = func(c *Codec, v *T)

// A Codec is the state of one read or write.
type Codec struct {
	writing bool
	out     []byte
	checked bool // what is written has just been read, so GoType need not check it again

	input bool // the value is a caller's input; see ClosedInput
	data  []byte
	tape  []token
	at    int // the current value's place in tape

	path     []step
	problems []Problem
	unknown  []Problem // see keepUnknown

	trials int // how many union variants are being tried around the current value
	tried  map[trial]outcome
	kept   int // how many tokens below the top have been read into Go values
}

// A step leads from an object to a member, or from an array to an element.
type step struct {
	key   string
	index int // -1 for a member
}

var codecs = sync.Pool{New: func() any { return new(Codec) }}

func acquire() *Codec { return codecs.Get().(*Codec) }

func (c *Codec) release() {
	if cap(c.out) <= maxPooled && cap(c.tape) <= maxPooled {
		*c = Codec{out: c.out[:0], tape: c.tape[:0], path: c.path[:0]}
		codecs.Put(c)
	}
}

// Marshal returns the JSON of *v, on one line. A value that breaks its schema gives an [*Error].
func Marshal[T any](v *T, f Func[T]) ([]byte, error) {
	return Append(nil, v, f)
}

// Append is like [Marshal], but appends to dst.
func Append[T any](dst []byte, v *T, f Func[T]) ([]byte, error) {
	return write(dst, v, f, false)
}

func write[T any](dst []byte, v *T, f Func[T], keepUnknown bool) ([]byte, error) {
	c := acquire()
	defer c.release()
	c.writing = true
	f(c, v)
	if keepUnknown {
		c.unknown = nil
	}
	if err := c.err(); err != nil {
		return dst, err
	}
	return append(dst, c.out...), nil
}

// Unmarshal replaces *v with the value in data, and keeps no reference to data.
// It returns a [*SyntaxError] or an [*Error].
func Unmarshal[T any](data []byte, v *T, f Func[T]) error {
	return read(data, v, f, false)
}

// UnmarshalInput is like [Unmarshal] for a caller's input, where closedInputs and [MaxDepth] apply.
func UnmarshalInput[T any](data []byte, v *T, f Func[T]) error {
	return read(data, v, f, true)
}

func read[T any](data []byte, v *T, f Func[T], input bool) error {
	c := acquire()
	defer c.release()
	limit := maxOwnDepth
	c.input = input
	if input {
		limit = MaxDepth
	}
	if err := c.load(data, limit); err != nil {
		return err
	}
	var zero T
	*v = zero
	f(c, v)
	return c.err()
}

// Check reports whether data is one JSON value in UTF-8 that nests no deeper than [MaxDepth].
func Check(data []byte) error {
	c := acquire()
	defer c.release()
	return c.load(data, MaxDepth)
}

// A Member is a key and its value's JSON.
type Member struct {
	Key   string
	Value []byte
}

// Members splits a JSON object. The values point into data.
func Members(data []byte) ([]Member, error) {
	c := acquire()
	defer c.release()
	if err := c.load(data, MaxDepth); err != nil {
		return nil, err
	}
	if !c.expect(kindObject) {
		return nil, c.err()
	}
	var members []Member
	for key := range c.keys() {
		members = append(members, Member{c.text(key), c.raw(key + 1)})
	}
	return members, nil
}

// JoinMembers is the reverse of [Members].
func JoinMembers(members []Member) []byte {
	object := append(make([]byte, 0, 128), '{')
	for i, m := range members {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(AppendString(object, m.Key), ':'), m.Value...)
	}
	return append(object, '}')
}

// A Problem is one way in which a value breaks its schema.
type Problem struct {
	Path    string // such as items[2].name; empty for the whole value
	Message string // such as "is required"

	depth    int
	mismatch bool // the value is of another JSON type altogether
}

func (p Problem) String() string {
	if p.Path == "" {
		return "the value " + p.Message
	}
	return p.Path + " " + p.Message
}

// An Error lists the first few problems of a value.
type Error struct {
	Problems []Problem

	onlyUnknown bool
}

func (e *Error) Error() string {
	lines := make([]string, len(e.Problems))
	for i, p := range e.Problems {
		lines[i] = p.String()
	}
	return strings.Join(lines, "; ")
}

func (c *Codec) err() error {
	if len(c.problems)+len(c.unknown) == 0 {
		return nil
	}
	all := slices.Concat(c.problems, c.unknown)
	return &Error{Problems: all[:min(len(all), maxProblems)], onlyUnknown: len(c.problems) == 0}
}

func (c *Codec) full() bool { return len(c.problems) >= maxProblems }

func (c *Codec) failf(format string, args ...any) {
	c.report(Problem{Message: fmt.Sprintf(format, args...)})
}

func (c *Codec) failMember(key, format string, args ...any) {
	c.path = append(c.path, step{key, -1})
	c.failf(format, args...)
	c.path = c.path[:len(c.path)-1]
}

// report keeps only the first problem of a value: the checks after a failed read see a zero value.
func (c *Codec) report(p Problem) {
	if c.full() {
		return
	}
	p.Path, p.depth = c.where(), len(c.path)
	if n := len(c.problems); n == 0 || c.problems[n-1].Path != p.Path {
		c.problems = append(c.problems, p)
	}
}

func (c *Codec) where() string {
	var b []byte
	for _, s := range c.path {
		switch {
		case s.index >= 0:
			b = fmt.Appendf(b, "[%d]", s.index)
		case isWord(s.key):
			b = append(append(b, '.'), s.key...)
		default:
			b = append(append(b, '.'), excerpt(s.key)...)
		}
	}
	return string(bytes.TrimPrefix(b, []byte(".")))
}

const maxExcerpt = 60

func isWord(s string) bool {
	return s != "" && len(s) <= maxExcerpt && !strings.ContainsFunc(s, func(r rune) bool {
		return !strconv.IsPrint(r) || strings.ContainsRune(` ."[]`, r)
	})
}

// excerpt quotes a caller's text so that it is short and safe to print.
func excerpt(s string) string {
	if len(s) > maxExcerpt {
		return strconv.Quote(phrase.Cut(s, maxExcerpt)) + "…"
	}
	return strconv.Quote(s)
}

// descend runs f on the value one step below the current one. at is its place in the tape.
func descend[T any](c *Codec, s step, at int, v *T, f Func[T]) {
	if c.full() {
		return
	}
	c.kept++
	if s.index < 0 {
		c.kept++ // the key
	}
	parent := c.at
	c.at, c.path = at, append(c.path, s)
	f(c, v)
	c.at, c.path = parent, c.path[:len(c.path)-1]
}
