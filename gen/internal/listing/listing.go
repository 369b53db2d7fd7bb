// Package listing turns what an MCP server lists, live or saved, into a spec.
package listing

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
	"github.com/h2c/h2c/gen/internal/unique"
)

// A Listing is a server's own words in the shape of a spec. None of them has a meaning that MCP does not give it.
type Listing struct {
	Spec  *doc.Node // loads, as JSON
	Notes []string  // what was left out or renamed, and why
}

// A section is one of a spec's lists.
type section struct {
	key, noun string
	address   func(*doc.Node) string // what callers know an item by
}

var sections = []section{
	{"tools", "tool", nameOf},
	{"resources", "resource", func(n *doc.Node) string { return cmp.Or(n.Get("uri").Str(), n.Get("uriTemplate").Str()) }},
	{"prompts", "prompt", nameOf},
}

func nameOf(n *doc.Node) string { return n.Get("name").Str() }

// Read takes a saved tools/list: its tools, its result or the whole reply. Resources and prompts may stand beside the tools.
func Read(root *doc.Node) (Listing, error) {
	root = cmp.Or(root.Get("data").OrNil(), root) // a reply that was saved as a server-sent event reads as YAML
	lists := cmp.Or(root.Get("result"), root)
	if lists.Is(doc.Array) {
		lists = doc.Map().Set("tools", lists)
	}
	switch {
	case root.Get("error") != nil:
		return Listing{}, fmt.Errorf("this is a server's error, not its tools: %.200s", root.Get("error").JSON())
	case len(root.Only("server", "types", "include").Members) > 0:
		return Listing{}, errors.New("this is a spec already, which gen takes as it is")
	case !slices.ContainsFunc(lists.Only("tools", "resources", "resourceTemplates", "prompts").Members, func(m doc.Member) bool { return m.Value.Is(doc.Array) }):
		return Listing{}, errors.New("this is neither an OpenAPI document nor the result of tools/list")
	}
	l, err := newListing(doc.Map().Set("name", doc.Str("server")).Set("version", doc.Str("0.0.0")), lists)
	if lists.Get("nextCursor").Str() != "" {
		l.Notes = append(l.Notes, "this is one page of a longer list; import the live server to get all of it")
	}
	return l, err
}

func newListing(server, lists *doc.Node) (Listing, error) {
	l := Listing{Spec: doc.Map().Set("server", server)}
	lists = lists.Without().Set("resources", doc.List(slices.Concat(lists.Get("resources").Elements(), lists.Get("resourceTemplates").Elements())...))
	for _, s := range sections {
		l.Spec.Set(s.key, doc.List(l.distinct(s, lists.Get(s.key).Elements())...).OrNil())
	}
	if len(l.Spec.Members) == 1 {
		l.Spec.Set("tools", doc.List())
	}
	if len(l.Spec.JSON()) > doc.MaxSize {
		return l, fmt.Errorf("the server lists more than %d MB", doc.MaxSize>>20)
	}
	if load(l.Spec) != nil {
		l.dropUnusable()
	}
	return l, load(l.Spec)
}

func (l *Listing) notef(format string, args ...any) {
	l.Notes = append(l.Notes, fmt.Sprintf(format, args...))
}

// distinct keeps the first item at each address. Resources may share a name in MCP, but here it names a Go method.
func (l *Listing) distinct(s section, items []*doc.Node) (kept []*doc.Node) {
	addresses, names := map[string]bool{}, unique.Names{}
	for _, item := range items {
		if addresses[s.address(item)] && s.address(item) != "" {
			l.notef("left out a second %s %q", s.noun, s.address(item))
			continue
		}
		name := nameOf(item)
		if free := names.TakeOr(name, func(number string) string { return name + " " + number }); free != name && name != "" {
			l.notef("named the %s %s %q, since another is %q", s.noun, s.address(item), free, name)
			item.Set("name", doc.Str(free))
		}
		addresses[s.address(item)] = true
		prefixOwnKeys(s, item)
		kept = append(kept, item)
	}
	return kept
}

// prefixOwnKeys puts x- before each key that a spec would obey, such as api or timeout, and drops x-go-type.
func prefixOwnKeys(s section, item *doc.Node) {
	own := new(spec.Operation).OwnKeys()
	if s.key != "tools" {
		own = append(own, "inputSchema")
	}
	extend(item, own)
	extend(item.Get("annotations"), new(spec.Annotations).OwnKeys())
	for _, argument := range item.Get("arguments").Elements() {
		extend(argument, new(spec.Argument).OwnKeys())
	}
	spec.Walk(item.Get("inputSchema"), dropGoType)
	spec.Walk(item.Get("outputSchema"), dropGoType)
}

func extend(n *doc.Node, own []string) {
	for i, m := range n.Entries() {
		if !strings.HasPrefix(m.Key, "x-") && doc.Suggest(m.Key, own) != "" {
			n.Members[i].Key = "x-" + m.Key
		}
	}
}

func dropGoType(schema *doc.Node) {
	if schema.Get("x-go-type") != nil {
		schema.Members = schema.Without("x-go-type").Members
	}
}

func load(root *doc.Node) error {
	_, _, err := spec.Load("", root.JSON())
	return err
}

// dropUnusable leaves out each item that no spec can hold.
func (l *Listing) dropUnusable() {
	for _, s := range sections {
		if list := l.Spec.Get(s.key); list != nil {
			list.Items = slices.DeleteFunc(list.Items, func(item *doc.Node) bool {
				err := load(doc.Map().Set(s.key, doc.List(item)))
				if err != nil {
					l.notef("left out the %s %q: %s", s.noun, nameOf(item), firstError(err))
				}
				return err != nil
			})
		}
	}
}

// firstError returns the first of a loader's errors without its position, which is in no file that anyone has.
func firstError(err error) string {
	findings, _ := errors.AsType[doc.Findings](err)
	if i := slices.IndexFunc(findings, func(f doc.Finding) bool { return !f.Warning }); i >= 0 {
		return findings[i].Text
	}
	return err.Error()
}
