package doc

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Source, embedded in a struct, receives the node that the struct was bound from.
type Source struct {
	Node *Node `json:"-"`
}

// At returns where a key's value was written, or else where the struct starts.
func (s Source) At(key string) Pos {
	if value := s.Node.Get(key); value != nil {
		return value.Pos
	}
	return s.Node.Pos
}

// Any is a field that takes any value as it is.
type Any struct{ *Node }

func (a *Any) hold(n *Node) { a.Node = n }

type holder interface{ hold(*Node) }

// Bind fills the struct that target points to, and reports every key or value that does not fit.
// Keys come from json tags; `required` and `enum=` from jsonschema tags, so that
// a schema reflected from the struct says the same. A null counts as absent, and x- keys are ignored.
func Bind(n *Node, target any, r *Report) {
	binder{r}.bind(n, reflect.ValueOf(target).Elem(), "the spec")
}

type binder struct{ *Report }

type layout struct {
	keys, required []string
	fields         map[string]reflect.StructField
	allowed        map[string][]string // by key, for those that have an enum
	source         []int               // the index of an embedded Source; may be nil
}

func (b binder) bind(n *Node, v reflect.Value, what string) {
	if h, ok := v.Addr().Interface().(holder); ok {
		h.hold(n)
		return
	}
	if want, ok := fits(n, v.Kind()); !ok {
		b.Errorf(n.Pos, "%s must be %s", what, want)
		return
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(n.Text)
	case reflect.Bool:
		v.SetBool(n.IsTrue())
	case reflect.Int:
		number, _ := strconv.Atoi(n.Text)
		v.SetInt(int64(number))
	case reflect.Pointer:
		if _, ok := fits(n, v.Type().Elem().Kind()); ok {
			v.Set(reflect.New(v.Type().Elem()))
			b.bind(n, v.Elem(), what)
		} else {
			b.bind(n, reflect.New(v.Type().Elem()).Elem(), what)
		}
	case reflect.Slice:
		for _, item := range n.Items {
			if elem, ok := b.element(item, v.Type().Elem(), "each of "+what); ok {
				v.Set(reflect.Append(v, elem))
			}
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for _, m := range n.Members {
			if elem, ok := b.element(m.Value, v.Type().Elem(), strconv.Quote(m.Key)); ok {
				v.SetMapIndex(reflect.ValueOf(m.Key), elem)
			}
		}
	default:
		b.object(n, v)
	}
}

func (b binder) element(n *Node, t reflect.Type, what string) (elem reflect.Value, ok bool) {
	elem = reflect.New(t).Elem()
	b.bind(n, elem, what)
	return elem, t.Kind() != reflect.Pointer || !elem.IsNil()
}

func fits(n *Node, kind reflect.Kind) (want string, ok bool) {
	switch kind {
	case reflect.String:
		return "text", n.AsString()
	case reflect.Bool:
		return "true or false", n.AsBool()
	case reflect.Int:
		_, err := strconv.Atoi(n.Text)
		return "a whole number", n.Kind == Number && err == nil
	case reflect.Slice:
		return "a list", n.Kind == Array
	case reflect.Pointer:
		return "", true
	default:
		return "a mapping", n.Kind == Object
	}
}

func (b binder) object(n *Node, v reflect.Value) {
	n.Members = slices.DeleteFunc(n.Members, func(m Member) bool { return m.Value.Kind == Null })
	l := layoutOf(v.Type())
	if l.source != nil {
		v.FieldByIndex(l.source).Set(reflect.ValueOf(Source{n}))
	}
	if shared, ok := v.Addr().Interface().(Shared); ok && b.CapturedAt(n.Pos) {
		b.dropMisfits(n, l, shared.OwnKeys())
	}
	var suggested strings.Builder
	for _, m := range n.Members {
		if f, known := l.fields[m.Key]; known {
			b.bind(m.Value, v.FieldByIndex(f.Index), m.Key)
			b.checkEnum(m, l.allowed[m.Key])
		} else if !strings.HasPrefix(m.Key, "x-") {
			suggested.WriteString(Suggest(m.Key, l.keys))
			b.unknown(m, l.keys, v.Addr().Interface())
		}
	}
	for _, key := range l.required {
		if n.Get(key) == nil && !strings.Contains(suggested.String(), strconv.Quote(key)) {
			b.Errorf(n.Pos, "%s is missing", key)
		}
	}
}

// A Shared struct is one that other programs write too. In a captured file, an unknown key
// is then only a warning, and so is a value of the wrong kind, which is left out.
type Shared interface {
	// OwnKeys returns the keys that only a spec's author writes. A mistake in one is an error in any file.
	OwnKeys() []string
}

func (b binder) dropMisfits(n *Node, l *layout, own []string) {
	n.Members = slices.DeleteFunc(n.Members, func(m Member) bool {
		f, known := l.fields[m.Key]
		if !known || f.Type.Kind() == reflect.Struct || slices.Contains(own, m.Key) {
			return false
		}
		want, ok := fits(m.Value, f.Type.Kind())
		if !ok {
			b.Warnf(m.Value.Pos, "%s must be %s, so it is left out", m.Key, want)
		}
		return !ok
	})
}

// Extensible, embedded in a [Shared] struct, makes an unknown key a warning unless it looks like a typo.
type Extensible struct{}

func (Extensible) extensible() {}

func (b binder) unknown(m Member, keys []string, target any) {
	report := b.Errorf
	if shared, ok := target.(Shared); ok && Suggest(m.Key, shared.OwnKeys()) == "" {
		if _, ok := target.(interface{ extensible() }); ok && Suggest(m.Key, keys) == "" {
			b.Warnf(m.Pos, "unknown key %q is published as it is", m.Key)
			return
		}
		report = b.Recoverablef
	}
	report(m.Pos, "unknown key %q%s", m.Key, Hint(m.Key, keys))
}

func (b binder) checkEnum(m Member, allowed []string) {
	for _, n := range append([]*Node{m.Value}, m.Value.Items...) {
		if allowed != nil && n.Kind == String && !slices.Contains(allowed, n.Text) {
			b.Errorf(n.Pos, "%q is not allowed in %s%s", n.Text, m.Key, Hint(n.Text, allowed))
		}
	}
}

var layouts sync.Map // by reflect.Type

func layoutOf(t reflect.Type) *layout {
	if l, ok := layouts.Load(t); ok {
		return l.(*layout)
	}
	l := &layout{fields: map[string]reflect.StructField{}, allowed: map[string][]string{}}
	if source, ok := t.FieldByName("Source"); ok {
		l.source = source.Index
	}
	for _, f := range reflect.VisibleFields(t) {
		key := f.Tag.Get("json")
		if key == "" || key == "-" {
			continue
		}
		l.keys, l.fields[key] = append(l.keys, key), f
		for option := range strings.SplitSeq(f.Tag.Get("jsonschema"), ",") {
			if value, ok := strings.CutPrefix(option, "enum="); ok {
				l.allowed[key] = append(l.allowed[key], value)
			} else if option == "required" {
				l.required = append(l.required, key)
			}
		}
	}
	layouts.Store(t, l)
	return l
}
