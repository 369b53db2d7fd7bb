package spec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-openapi/jsonpointer"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/schemacheck"
)

// readSchema reads a named type or an operation's schema.
func (l *loader) readSchema(n *doc.Node, name string) *Schema {
	s := &Schema{Node: n, Name: name}
	s.root, s.base = s, s
	if n.IsTrue() {
		*n = doc.Node{Pos: n.Pos, Kind: doc.Object} // the same, but it can take keywords when it is published
	}
	l.readKeywords(s)
	return s
}

// readKeywords checks each keyword, and drops those that are beyond use so that later steps can trust the rest.
func (l *loader) readKeywords(s *Schema) {
	l.schemas = append(l.schemas, s)
	l.places[place{s.root, s.written}] = s
	if id := s.Get("$id").Str(); id != "" && id[0] != '#' {
		s.base = s
	}
	if s.Kind != doc.Object && !s.AsBool() {
		l.Recoverablef(s.Pos, "a schema must be a mapping, such as {type: string}")
		*s.Node = doc.Node{Pos: s.Pos, Kind: doc.Object}
	}
	l.readGoType(s)
	l.modernize(s)
	s.Members = slices.DeleteFunc(s.Members, func(m doc.Member) bool {
		k, known := keywords[m.Key]
		if !known {
			l.unknownKeyword(m)
			return false
		}
		if m.Value.Kind == doc.Null && k.shape != anyValue && k.shape != typeOrTypes {
			l.emptyKeyword(m, k)
			return true
		}
		if problem := l.misshapen(m, k.shape); problem != "" {
			l.Recoverablef(m.Value.Pos, "%s %s", m.Key, problem)
			return true
		}
		return false
	})
	for _, m := range s.Members {
		l.readSubs(s, m)
	}
	coerceValues(s)
	s.index()
}

func (s *Schema) index() {
	if !s.Has("properties", "required") {
		return
	}
	s.properties, s.required = map[string]*Schema{}, map[string]bool{}
	for _, p := range s.Subs("properties") {
		s.properties[p.Key] = p.Schema
	}
	for _, name := range texts(s.Get("required")) {
		s.required[name] = true
	}
}

func (l *loader) unknownKeyword(m doc.Member) {
	if m.Key == "nullable" && m.Value.IsTrue() && !l.CapturedAt(m.Pos) {
		l.Warnf(m.Pos, "nullable is OpenAPI 3.0's, and allows nothing here; add null to the type, as in [string, null]")
	}
	if strings.HasPrefix(m.Key, "x-") || slices.Contains(vendorKeywords, m.Key) {
		return
	}
	switch suggestion := doc.Suggest(m.Key, keywordNames); {
	case keywordHints[m.Key] != "":
		l.Recoverablef(m.Pos, "unknown keyword %q; did you mean %q?", m.Key, keywordHints[m.Key])
	case suggestion != "":
		l.Recoverablef(m.Pos, "unknown keyword %q%s", m.Key, suggestion)
	case m.Value.Kind == doc.Null:
		l.Recoverablef(m.Pos, "unknown keyword %q; inside {…}, text with a comma needs quotes", m.Key)
	case m.Value.Get("type") != nil:
		l.Recoverablef(m.Pos, "unknown keyword %q; a property belongs under properties", m.Key)
	default:
		l.Warnf(m.Pos, "unknown keyword %q is published but checks nothing", m.Key)
	}
}

// emptyKeyword allows for `properties:` with nothing after it, but not for a value lost to a comment.
func (l *loader) emptyKeyword(m doc.Member, k keyword) {
	switch {
	case m.Key == "$ref":
		l.Errorf(m.Pos, "$ref is empty; quote its value, since # starts a comment")
	case k.constrains != annotation && k.shape != schemasByName && k.shape != names:
		l.Recoverablef(m.Pos, "%s has no value", m.Key)
	}
}

// misshapen says what is wrong with a keyword's value, if anything.
func (l *loader) misshapen(m doc.Member, want shape) string {
	n := m.Value
	switch want {
	case text:
		if !n.AsString() {
			return "must be text"
		}
		if m.Key == "pattern" {
			return l.badPattern(n.Text)
		}
	case flag:
		return unless(n.AsBool(), "must be true or false")
	case number:
		if _, err := strconv.ParseFloat(n.Text, 64); Rat(n) == nil || err != nil {
			return "must be a number"
		}
		return unless(m.Key != "multipleOf" || Rat(n).Sign() > 0, "must be greater than 0")
	case count:
		return unless(TypeOf(n) == "integer" && Rat(n).Sign() >= 0 && Rat(n).Num().IsInt64(), "must be a whole number, 0 or more")
	case values, schemaList:
		return unless(n.Kind == doc.Array && (len(n.Items) > 0 || m.Key == "examples"), "must be a list of one or more")
	case names:
		return l.badNames(n)
	case namesByName:
		for _, entry := range n.Members {
			if problem := l.badNames(entry.Value); problem != "" {
				return fmt.Sprintf("of %q %s", entry.Key, problem)
			}
		}
		fallthrough
	case schemasByName:
		return unless(n.Kind == doc.Object, "must be a mapping")
	case typeOrTypes:
		return l.badTypes(n)
	}
	return ""
}

func unless(ok bool, problem string) string {
	if ok {
		return ""
	}
	return problem
}

func (l *loader) badPattern(pattern string) string {
	problem, known := l.patterns[pattern]
	if !known {
		if _, err := schemacheck.CompilePattern(pattern); err != nil {
			problem = fmt.Sprintf("is not a regular expression: %q", strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		}
		l.patterns[pattern] = problem
	}
	return problem
}

func (l *loader) badNames(n *doc.Node) string {
	if n.Kind != doc.Array || slices.ContainsFunc(n.Items, func(item *doc.Node) bool { return !item.AsString() }) {
		return "must be a list of names, beside the properties that it names"
	}
	l.dropRepeats(n)
	return ""
}

func (l *loader) badTypes(n *doc.Node) string {
	list := n.Items
	if len(list) == 0 {
		list = []*doc.Node{n}
	}
	for _, name := range list {
		if !name.AsString() {
			return "must be a type's name or a list of them"
		}
		if meant, ok := typeHints[name.Text]; ok {
			return fmt.Sprintf("%q is unknown; did you mean %q?", name.Text, meant)
		}
		if slices.Contains(typeNames, name.Text) {
			continue
		}
		if slices.Contains(l.typeNames, name.Text) {
			return fmt.Sprintf("%q is not a JSON type; use {$ref: %q}", name.Text, TypesPrefix+name.Text)
		}
		return fmt.Sprintf("%q is unknown%s", name.Text, doc.Hint(name.Text, typeNames))
	}
	l.dropRepeats(n)
	return ""
}

func (l *loader) dropRepeats(list *doc.Node) {
	seen := map[string]bool{}
	list.Items = slices.DeleteFunc(list.Items, func(item *doc.Node) bool {
		text := string(item.JSON())
		repeated := seen[text]
		seen[text] = true
		if repeated {
			l.Recoverablef(item.Pos, "%s is listed twice", text)
		}
		return repeated
	})
}

func (l *loader) readSubs(s *Schema, m doc.Member) {
	add := func(n *doc.Node, key, step string) *Schema {
		sub := &Schema{Node: n, root: s.root, base: s.base}
		sub.pointer, sub.written = s.pointer+"/"+m.Key+step, s.written+"/"+s.asWritten(m.Key)+step
		s.subs = append(s.subs, Sub{m.Key, key, sub})
		l.readKeywords(sub)
		return sub
	}
	switch shape := keywords[m.Key].shape; {
	case m.Key == "enum":
		l.dropRepeats(m.Value)
	case shape == schemaList, shape == schemaOrList && m.Value.Kind == doc.Array:
		for i, item := range m.Value.Items {
			add(item, "", "/"+strconv.Itoa(i))
		}
	case shape == oneSchema, shape == schemaOrList:
		add(m.Value, "", "")
	case shape == schemasByName:
		m.Value.Members = slices.DeleteFunc(m.Value.Members, func(entry doc.Member) bool {
			problem := ""
			if m.Key == "patternProperties" {
				problem = l.badPattern(entry.Key)
			} else if m.Key == "dependencies" && entry.Value.Kind == doc.Array {
				problem = l.badNames(entry.Value)
			}
			if problem != "" {
				l.Recoverablef(entry.Pos, "%q %s", entry.Key, problem)
			}
			return problem != ""
		})
		for _, entry := range m.Value.Members {
			if m.Key == "dependencies" && entry.Value.Kind == doc.Array {
				continue
			}
			sub := add(entry.Value, entry.Key, "/"+jsonpointer.Escape(entry.Key))
			if keywords[m.Key].constrains == annotation {
				sub.Name = entry.Key
			}
		}
	}
}
