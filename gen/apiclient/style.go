package apiclient

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/h2c/h2c/gen/wire"
)

// A Place is a part of a request.
type Place string

const (
	Path   Place = "path"
	Query  Place = "query"
	Header Place = "header"
	Cookie Place = "cookie"
	Field  Place = "field" // a member of the body
	Body   Place = "body"  // all of it
)

// A Style is a way to write a value as text. All but the last two are OpenAPI's.
type Style string

const (
	Simple         Style = "simple"
	Label          Style = "label"
	Matrix         Style = "matrix"
	Form           Style = "form"
	SpaceDelimited Style = "spaceDelimited"
	PipeDelimited  Style = "pipeDelimited"
	DeepObject     Style = "deepObject"
	JSON           Style = "json"   // the value's JSON
	Binary         Style = "binary" // the bytes that a string holds in base64
)

// An Argument says how one argument is sent.
type Argument struct {
	In   Place
	Name string // what the API calls it

	// Style may be empty for a form's field. A list then repeats the field, and an object is JSON.
	Style   Style
	Explode bool

	ContentType string // of its part in a multipart body
}

// A value is valid JSON, with no space around it.
type value []byte

func (v value) isNull() bool   { return v[0] == 'n' }
func (v value) isList() bool   { return v[0] == '[' }
func (v value) isObject() bool { return v[0] == '{' }

// text returns a string's contents, nothing for null, and the JSON of anything else.
func (v value) text() (text string) {
	if json.Unmarshal(v, &text) != nil {
		return string(v)
	}
	return text
}

// bytes decodes a string in base64.
func (v value) bytes(name string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(v.text())
	if err != nil {
		return nil, fmt.Errorf("%s must be base64: %w", name, err)
	}
	return data, nil
}

// An entry is a member of an object, or an item of a list under its index.
type entry struct {
	key string
	value
}

// entries returns what an object or a list holds, in order.
func (v value) entries() (entries []entry) {
	if v.isObject() {
		members, _ := wire.Members(v) // it is valid
		for _, m := range members {
			entries = append(entries, entry{m.Key, value(m.Value)})
		}
	} else if v.isList() {
		var items []json.RawMessage
		_ = json.Unmarshal(v, &items) // likewise
		for i, item := range items {
			entries = append(entries, entry{strconv.Itoa(i), value(item)})
		}
	}
	return entries
}

// escape leaves only RFC 3986's unreserved characters, so that the text means nothing to a URL.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func verbatim(text string) string { return text }

// words returns a value's texts: its own, a list's items, or an object's keys and values.
// Exploded, an object has one word for each member, key=value.
func (a Argument) words(v value, escape func(string) string) (words []string) {
	if a.Style == JSON {
		return []string{escape(string(v))}
	}
	if !v.isList() && !v.isObject() {
		return []string{escape(v.text())}
	}
	for _, e := range v.entries() {
		switch text := escape(e.text()); {
		case e.isNull():
		case v.isList():
			words = append(words, text)
		case a.Explode:
			words = append(words, escape(e.key)+"="+text)
		default:
			words = append(words, escape(e.key), text)
		}
	}
	return words
}

// inPath returns what replaces the argument's variable in a path.
func (a Argument) inPath(v value) string {
	prefix, separator := "", ","
	switch {
	case a.Style == Label:
		prefix = "."
	case a.Style == Matrix && a.Explode && v.isObject():
		prefix = ";"
	case a.Style == Matrix:
		prefix = ";" + escape(a.Name) + "="
	}
	if a.Explode && prefix != "" {
		separator = prefix
	}
	return prefix + strings.Join(a.words(v, escape), separator)
}

// A pair is a name and a text in a query, a cookie or a form.
type pair struct{ name, text string }

var delimiters = map[Style]string{Form: ",", SpaceDelimited: " ", PipeDelimited: "|"}

// pairs returns what a value becomes, with escape applied. Null becomes nothing.
func (a Argument) pairs(v value, escape func(string) string) (pairs []pair) {
	switch {
	case a.Style == DeepObject:
		return bracketed(a.Name, v, escape)
	case v.isNull():
	case a.Style == JSON:
		return []pair{{escape(a.Name), escape(string(v))}}
	case v.isList() && (a.Explode || a.Style == ""):
		for _, word := range a.words(v, escape) {
			pairs = append(pairs, pair{escape(a.Name), word})
		}
	case a.Style == "":
		return []pair{{escape(a.Name), escape(v.text())}}
	case v.isObject() && a.Explode:
		for _, e := range v.entries() {
			pairs = append(pairs, Argument{Name: e.key}.pairs(e.value, escape)...)
		}
	default:
		delimiter := delimiters[a.Style]
		if a.Style != Form { // its comma stays bare, to differ from one in an item
			delimiter = escape(delimiter)
		}
		if words := a.words(v, escape); words != nil {
			return []pair{{escape(a.Name), strings.Join(words, delimiter)}}
		}
	}
	return pairs
}

// bracketed writes name[key]=text. OpenAPI defines one level of it; deeper ones are name[key][0]=text, as PHP and Rails read them.
func bracketed(name string, v value, escape func(string) string) (pairs []pair) {
	if !v.isNull() && !v.isList() && !v.isObject() {
		return []pair{{escape(name), escape(v.text())}}
	}
	for _, e := range v.entries() {
		pairs = append(pairs, bracketed(name+"["+e.key+"]", e.value, escape)...)
	}
	return pairs
}
