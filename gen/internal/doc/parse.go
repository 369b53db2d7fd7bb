package doc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/h2c/h2c/gen/wire"
)

// MaxSize is the most bytes that a spec may have, with its included files and its aliases expanded.
const MaxSize = 16 << 20

// ReadFile reads no more of a file than it takes to tell that it is larger than limit.
func ReadFile(path string, limit int64) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit+1))
}

// Parse reads a YAML or JSON file. It returns nil if the file is beyond use; r says why.
func Parse(data []byte, r *Report) *Node { return ParseIncluded("", data, r) }

// ParseIncluded is [Parse] for a further file of r's spec, whose positions name it.
func ParseIncluded(file string, data []byte, r *Report) *Node {
	start := Pos{File: file, Line: 1, Column: 1}
	if len(data) > r.room() {
		r.Errorf(start, "%s", r.tooLarge())
		return nil
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		r.Errorf(start, "%v", err)
		return nil
	}
	// JSON has its own reader because yaml.v3 refuses some of it, such as surrogate pairs.
	if json.Valid(data) {
		r.captured = append(r.captured, file)
		r.size += len(data)
		return parseJSON(start, data, r)
	}
	return parseYAML(start, data, r)
}

// room returns how many bytes the next file may have.
func (r *Report) room() int { return cmp.Or(r.MaxSize, MaxSize) - r.size }

func (r *Report) tooLarge() string {
	limit := cmp.Or(r.MaxSize, MaxSize) >> 20
	if r.size > 0 {
		return fmt.Sprintf("the spec and the files that it includes are larger than %d MB", limit)
	}
	return fmt.Sprintf("the file is larger than %d MB", limit)
}

// withoutDuplicates reports and drops each member that repeats a key.
func withoutDuplicates(members []Member, r *Report) []Member {
	seen := make(map[string]Pos, len(members))
	unique := members[:0]
	for _, m := range members {
		if first, ok := seen[m.Key]; ok {
			r.Errorf(m.Pos, "duplicate key %q, first given on line %d", m.Key, first.Line)
			continue
		}
		seen[m.Key] = m.Pos
		unique = append(unique, m)
	}
	return unique
}

type jsonReader struct {
	*json.Decoder
	data   []byte
	offset int
	pos    Pos // of offset
	report *Report
}

func parseJSON(start Pos, data []byte, r *Report) *Node {
	j := &jsonReader{Decoder: json.NewDecoder(bytes.NewReader(data)), data: data, pos: start, report: r}
	j.UseNumber()
	if bad, ok := errors.AsType[*wire.SyntaxError](wire.Check(data)); ok {
		r.Errorf(j.advance(bad.Offset), "%s", bad.Reason)
		return nil
	}
	return j.value()
}

func (j *jsonReader) advance(offset int) Pos {
	for _, r := range string(j.data[j.offset:offset]) {
		j.pos.Column++
		if r == '\n' {
			j.pos.Line, j.pos.Column = j.pos.Line+1, 1
		}
	}
	j.offset = offset
	return j.pos
}

// value reads the next value or key. The data is known to be valid.
func (j *jsonReader) value() *Node {
	rest := bytes.TrimLeft(j.data[j.InputOffset():], " \t\r\n,:")
	n := &Node{Pos: j.advance(len(j.data) - len(rest))}
	token, _ := j.Token()
	n.Text = string(j.data[j.offset:j.InputOffset()])
	switch t := token.(type) {
	case nil:
		n.Kind = Null
	case bool:
		n.Kind = Bool
	case json.Number:
		n.Kind = Number
	case string:
		n.Kind, n.Text = String, t
	case json.Delim:
		j.container(n, t)
	}
	return n
}

func (j *jsonReader) container(n *Node, opener json.Delim) {
	n.Kind, n.Text = Array, ""
	if opener == '{' {
		n.Kind = Object
	}
	for j.More() {
		if first := j.value(); n.Kind == Array {
			n.Items = append(n.Items, first)
		} else {
			n.Members = append(n.Members, Member{first.Pos, first.Text, j.value()})
		}
	}
	n.Members = withoutDuplicates(n.Members, j.report)
	_, _ = j.Token() // the closer
}
