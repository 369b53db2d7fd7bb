package importer

import (
	"crypto/sha256"
	"maps"
	"regexp"
	"slices"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

var definitionRef = regexp.MustCompile(`^#/(\$defs|definitions)/([^/~%]+)$`)

// maxDefinitions is the most that a schema may have for any to be shared. Telling them apart takes time by their square.
const maxDefinitions = 500

// definitions are one schema's own, by the $ref that leads to each.
type definitions map[string]*definition

type definition struct {
	name     string
	schema   *doc.Node
	refs     []string
	content  digest
	identity digest // equal for definitions that are the same, and so is all that they refer to
}

func definitionsOf(schema *doc.Node) definitions {
	defs := definitions{}
	for sub := range spec.Subschemas(schema) {
		if ref := "#/" + sub.Keyword + "/" + sub.Key; definitionRef.MatchString(ref) {
			defs[ref] = &definition{name: sub.Key, schema: sub.Node, content: sha256.Sum256(append(sub.JSON(), ref...))}
		}
	}
	if len(defs) > maxDefinitions {
		return nil
	}
	for _, def := range defs {
		eachRef(def.schema, func(ref *doc.Node) { def.refs = append(def.refs, ref.Text) })
	}
	for ref, def := range defs {
		reached := map[string]bool{}
		defs.reach(ref, reached)
		all := slices.Clone(def.content[:])
		for _, other := range slices.Sorted(maps.Keys(reached)) {
			all = append(all, defs[other].content[:]...)
		}
		def.identity = sha256.Sum256(all)
	}
	return defs
}

func (defs definitions) reach(ref string, reached map[string]bool) {
	if def := defs[ref]; def != nil && !reached[ref] {
		reached[ref] = true
		for _, next := range def.refs {
			defs.reach(next, reached)
		}
	}
}

func eachRef(schema *doc.Node, visit func(ref *doc.Node)) {
	spec.Walk(schema, func(n *doc.Node) {
		if ref := n.Get("$ref"); ref != nil {
			visit(ref)
		}
	})
}

// shareDefinitions moves the definitions that several schemas have to the spec's types.
// One that a single schema has stays in it, and is served back as it came.
func (n *namer) shareDefinitions(roots []root) {
	all, owners := make([]definitions, len(roots)), map[digest]int{}
	for i, r := range roots {
		all[i] = definitionsOf(r.schema)
		for _, def := range all[i] {
			owners[def.identity]++
		}
	}
	typeOf := map[digest]string{}
	for i, r := range roots {
		moved := map[string]string{}
		for _, ref := range slices.Sorted(maps.Keys(all[i])) {
			def := all[i][ref]
			if owners[def.identity] < 2 {
				continue
			}
			if typeOf[def.identity] == "" {
				typeOf[def.identity] = n.define(spec.TypeName(def.name), "", def.schema)
			}
			moved[ref] = spec.TypesPrefix + typeOf[def.identity]
		}
		redirect(r.schema, moved)
	}
}

// redirect points a schema's references at the definitions' new places, and removes the old ones.
func redirect(schema *doc.Node, moved map[string]string) {
	eachRef(schema, func(ref *doc.Node) {
		if target := moved[ref.Text]; target != "" {
			*ref = *doc.Str(target)
		}
	})
	for _, keyword := range []string{"$defs", "definitions"} {
		if defs := schema.Get(keyword).OrNil(); defs != nil {
			defs.Members = slices.DeleteFunc(defs.Members, func(m doc.Member) bool { return moved["#/"+keyword+"/"+m.Key] != "" })
			if len(defs.Members) == 0 {
				schema.Members = schema.Without(keyword).Members
			}
		}
	}
}
