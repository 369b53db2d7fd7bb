package toolserver

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/h2c/h2c/gen/wire"
)

// A Param says how to read an argument that arrives as text: in a query, a path, a header, a URI or a prompt.
// An argument without one is a string.
type Param struct {
	Name    string
	JSON    bool     // the text is JSON, such as a number
	List    bool     // it may be repeated, and the texts form an array
	Header  string   // the request header that sets it
	Default string   // the JSON that stands for it on REST when it is absent
	Choices []string // what it completes to

	// These are the mendings of a forgiving spec that only a route can make.
	NullIsAbsent bool // null gets Default
	ListInOne    bool // one text may be the whole array
}

func findParam(params []Param, name string) Param {
	if i := slices.IndexFunc(params, func(p Param) bool { return p.Name == name }); i >= 0 {
		return params[i]
	}
	return Param{Name: name}
}

// fromText turns textual arguments into JSON members. Text that is not the JSON
// it should be becomes a string, which the codec then refuses in its own words.
func fromText(params []Param, texts map[string][]string) ([]wire.Member, error) {
	members := make([]wire.Member, 0, len(texts)+len(params))
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		p := findParam(params, name)
		if len(texts[name]) > 1 && !p.List {
			return nil, ErrInvalidRequest.Errorf("%.60q is given twice", name)
		}
		items := make([][]byte, len(texts[name]))
		for i, text := range texts[name] {
			if !utf8.ValidString(text) {
				return nil, ErrInvalidRequest.Errorf("%.60q is not UTF-8", name)
			}
			items[i] = []byte(text)
			if !p.JSON || !json.Valid(items[i]) {
				items[i] = wire.AppendString(nil, text)
			}
		}
		value := joinArray(items)
		if !p.List && len(items) == 1 {
			value = items[0]
		} else if p.ListInOne && len(items) == 1 && isArray(texts[name][0]) {
			value = []byte(texts[name][0])
		}
		members = append(members, wire.Member{Key: name, Value: value})
	}
	return members, nil
}

// withDefaults adds the REST default of each argument that is absent.
func withDefaults(params []Param, members []wire.Member) []wire.Member {
	for _, p := range params {
		if p.NullIsAbsent {
			members = slices.DeleteFunc(members, func(m wire.Member) bool { return m.Key == p.Name && string(m.Value) == "null" })
		}
		if p.Default != "" && !slices.ContainsFunc(members, func(m wire.Member) bool { return m.Key == p.Name }) {
			members = append(members, wire.Member{Key: p.Name, Value: []byte(p.Default)})
		}
	}
	return members
}

// toText is the reverse of fromText for one argument.
func toText(p Param, value []byte) (texts []string) {
	items := []json.RawMessage{value}
	if p.List {
		items = nil
		_ = json.Unmarshal(value, &items) // the codec wrote an array, or null
	}
	for _, item := range items {
		var text *string
		if p.JSON {
			texts = append(texts, string(item))
		} else if json.Unmarshal(item, &text) == nil && text != nil {
			texts = append(texts, *text)
		}
	}
	return texts
}

func isArray(text string) bool { return strings.HasPrefix(text, "[") && json.Valid([]byte(text)) }

func joinArray(items [][]byte) []byte {
	return slices.Concat([]byte("["), bytes.Join(items, []byte(",")), []byte("]"))
}
