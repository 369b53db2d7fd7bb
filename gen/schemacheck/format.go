package schemacheck

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/h2c/h2c/gen/internal/format"
)

// useFormats makes the library check formats as generated code does. It checks regex by itself.
func useFormats(c *jsonschema.Compiler) {
	c.AssertFormat()
	register := func(name string, validate func(any) error) {
		c.RegisterFormat(&jsonschema.Format{Name: name, Validate: validate})
	}
	for _, f := range format.All {
		register(f.Name, func(v any) error {
			if s, ok := v.(string); ok && !f.Valid(s) {
				return errors.New(f.Demand())
			}
			return nil
		})
	}
	register("int32", wholeNumber(math.MinInt32, math.MaxInt32))
	register("int64", wholeNumber(math.MinInt64, math.MaxInt64))
	for _, name := range []string{"iri", "iri-reference", "period", "semver"} { // the library knows them, and clients do not
		register(name, func(any) error { return nil })
	}
}

func wholeNumber(low, high int64) func(any) error {
	return func(v any) error {
		n, ok := v.(json.Number)
		f, _ := n.Float64() // an infinity if it is too large
		if ok && (f != math.Trunc(f) || f < float64(low) || f > float64(high)) {
			return fmt.Errorf("must be an integer from %d to %d", low, high)
		}
		return nil
	}
}
