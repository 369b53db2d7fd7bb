package settings

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// The byte order marks that Claude Code accepts. Windows PowerShell writes both.
const (
	utf8Mark  = "\xef\xbb\xbf"
	utf16Mark = "\xff\xfe"
)

// A File is a parsed settings file.
type File struct {
	path   string
	stored content // as on disk
	mark   string
	text   []byte // what root was parsed from
	root   hujson.Value
}

// content tells a missing file from an empty one.
type content struct {
	Exists bool
	Data   []byte
}

// Load reads a settings file. One that is missing or blank has no keys.
func Load(path string) (*File, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return parse(path, content{})
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // a pipe or a device might never end
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parse(path, content{Exists: true, Data: data})
}

func parse(path string, stored content) (*File, error) {
	f := &File{path: path, stored: stored}
	for _, mark := range []string{utf8Mark, utf16Mark} {
		if bytes.HasPrefix(stored.Data, []byte(mark)) {
			f.mark = mark
		}
	}
	f.text, _ = f.encoding().NewDecoder().Bytes(stored.Data[len(f.mark):]) // it replaces what it cannot decode
	if len(bytes.TrimSpace(f.text)) == 0 {
		f.text = []byte("{}\n")
	}

	// hujson allows comments and trailing commas. Claude Code does not.
	err := json.Unmarshal(f.text, new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, f.errorAt(int(syntax.Offset)-1, fmt.Sprintf("not valid JSON (%v)", syntax))
	}
	f.root, err = hujson.Parse(f.text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if f.root.Value.Kind() != '{' {
		return nil, f.errorAt(f.root.StartOffset, "not a JSON object")
	}
	return f, nil
}

func (f *File) encoding() encoding.Encoding {
	if f.mark == utf16Mark {
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// content returns what should be on disk, given the edits so far.
func (f *File) content() content {
	text := f.root.Pack()
	if bytes.Equal(text, f.text) {
		return f.stored
	}
	data, _ := f.encoding().NewEncoder().Bytes(text) // it replaces what it cannot encode
	return content{Exists: true, Data: append([]byte(f.mark), data...)}
}

func (f *File) errorAt(offset int, problem string) error {
	line := 1 + bytes.Count(f.text[:offset], []byte("\n"))
	return fmt.Errorf("%s:%d: %s", f.path, line, problem)
}

// Get decodes the value at a path of keys. If there is none, or it is null,
// into stays as it is.
func (f *File) Get(into any, keys ...string) error {
	value := &f.root
	for depth, key := range keys {
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			return f.wrongType(value, keys[:depth])
		}
		value = find(object, key)
		if value == nil || value.Value.Kind() == 'n' {
			return nil
		}
	}
	if json.Unmarshal(value.Pack(), into) != nil {
		return f.wrongType(value, keys)
	}
	return nil
}

func (f *File) wrongType(value *hujson.Value, keys []string) error {
	return f.errorAt(value.StartOffset, strings.Join(keys, ".")+" has the wrong type of value")
}

// find returns a key's value. Of duplicates, the last counts.
func find(object *hujson.Object, key string) *hujson.Value {
	for i, member := range slices.Backward(object.Members) {
		if nameOf(member) == key {
			return &object.Members[i].Value
		}
	}
	return nil
}

func nameOf(member hujson.ObjectMember) string {
	return member.Name.Value.(hujson.Literal).String()
}
