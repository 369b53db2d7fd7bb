package settings

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

// SetString sets the value at a path of keys. Whatever on the way is not an
// object becomes one, and a new key is laid out like its neighbours.
func (f *File) SetString(value string, keys ...string) {
	slot := f.slot(keys)
	if old, ok := slot.Value.(hujson.Literal); ok && old.Kind() == '"' && old.String() == value {
		return // however it is escaped
	}
	slot.Value = quote(value)
}

// SetInt is SetString for a number.
func (f *File) SetInt(value int64, keys ...string) {
	f.slot(keys).Value = hujson.Int(value)
}

// Delete removes the key at the end of a path, and any duplicates that it hid.
func (f *File) Delete(keys ...string) {
	object := f.root.Value.(*hujson.Object)
	last := len(keys) - 1
	for _, key := range keys[:last] {
		value := find(object, key)
		if value == nil || value.Value.Kind() != '{' {
			return
		}
		object = value.Value.(*hujson.Object)
	}
	remove(object, keys[last])
}

func remove(object *hujson.Object, key string) {
	if find(object, key) == nil {
		return
	}
	kept := slices.DeleteFunc(slices.Clone(object.Members), func(member hujson.ObjectMember) bool { return nameOf(member) == key })
	if len(kept) == 0 {
		*object = hujson.Object{}
		return
	}
	kept[0].Name.BeforeExtra = object.Members[0].Name.BeforeExtra
	kept[len(kept)-1].Value.AfterExtra = nil // or hujson writes a trailing comma
	object.Members = kept
}

// slot returns the place of the value at a path, adding the keys that are missing.
func (f *File) slot(keys []string) *hujson.Value {
	style := f.layout()
	value := &f.root
	for depth, key := range keys {
		object, ok := value.Value.(*hujson.Object)
		if !ok {
			object = &hujson.Object{}
			value.Value = object
		}
		if find(object, key) == nil {
			style.add(object, key, depth)
		}
		value = find(object, key)
	}
	return value
}

// A layout is how a file spaces its keys. A file on one line has only afterColon.
type layout struct {
	newline, indent, afterColon string
}

func (f *File) layout() layout {
	style := layout{newline: "\n", indent: "  ", afterColon: " "} // Claude Code's own
	if bytes.Contains(f.text, []byte("\r\n")) {
		style.newline = "\r\n"
	}
	members := f.root.Value.(*hujson.Object).Members
	if len(members) == 0 {
		return style
	}
	style.afterColon = string(members[0].Value.BeforeExtra)
	before := string(members[0].Name.BeforeExtra)
	lineStart := strings.LastIndex(before, "\n") + 1
	if lineStart == 0 {
		return layout{afterColon: style.afterColon}
	}
	style.indent = before[lineStart:]
	return style
}

// add appends a key, with no value yet, to an object nested depth deep.
func (l layout) add(object *hujson.Object, key string, depth int) {
	member := hujson.ObjectMember{Name: hujson.Value{Value: quote(key)}}
	if count := len(object.Members); count > 0 {
		neighbour := object.Members[count-1]
		member.Name.BeforeExtra = neighbour.Name.BeforeExtra
		member.Name.AfterExtra = neighbour.Name.AfterExtra
		member.Value.BeforeExtra = neighbour.Value.BeforeExtra
	} else {
		member.Name.BeforeExtra = l.lineAt(depth + 1)
		member.Value.BeforeExtra = hujson.Extra(l.afterColon)
		object.AfterExtra = l.lineAt(depth)
	}
	object.Members = append(object.Members, member)
}

func (l layout) lineAt(depth int) hujson.Extra {
	return hujson.Extra(l.newline + strings.Repeat(l.indent, depth))
}

// quote leaves &, < and > readable, which hujson.String does not.
func quote(s string) hujson.Literal {
	var literal bytes.Buffer
	encoder := json.NewEncoder(&literal)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return bytes.TrimSpace(literal.Bytes())
}
