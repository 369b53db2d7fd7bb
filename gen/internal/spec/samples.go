package spec

import (
	"strings"
	"sync"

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
	var checks sync.Map // by schema, since many are alike
	failures := make([]error, len(l.samples))
	inParallel(l.samples, func(i int, s sample) {
		schema := string(Standalone(s.schema, s.closed))
		check, _ := checks.LoadOrStore(schema, schemacheck.Lazy(schema))
		failures[i] = check.(func([]byte) error)(s.value.JSON())
	})
	for i, s := range l.samples {
		if failures[i] != nil {
			l.Flawf(s.value.Pos, "%s breaks its schema: %s%s", s.what, oneLine(failures[i]), quoteHint(s.value, s.schema))
			s.schema.badDefault = s.schema.badDefault || s.isDefault
		}
	}
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }
