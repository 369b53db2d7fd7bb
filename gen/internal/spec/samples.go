package spec

import (
	"strings"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/schemacheck"
)

// A sample is a value in the spec that must fit a schema.
type sample struct {
	what      string
	value     *doc.Node
	schema    *Schema
	closed    bool
	isDefault bool
}

func (l *loader) checkSamples() {
	compiled := map[string]func([]byte) error{}
	for _, s := range l.samples {
		schema := string(Standalone(s.schema, s.closed))
		if compiled[schema] == nil {
			compiled[schema] = schemacheck.Lazy(schema)
		}
		if err := compiled[schema](s.value.JSON()); err != nil {
			l.Flawf(s.value.Pos, "%s breaks its schema: %s%s", s.what, oneLine(err), quoteHint(s.value, s.schema))
			s.schema.badDefault = s.schema.badDefault || s.isDefault
		}
	}
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
