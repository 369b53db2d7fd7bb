package diff

import (
	"slices"

	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/format"
	"github.com/h2c/h2c/gen/internal/spec"
)

// isChecked reports whether a schema's format refuses values. int64 refuses none that an integer can be.
func isChecked(s *spec.Schema) bool { return s.Format() != "" && s.Format() != "int64" }

// formats returns the checked formats that apply to v's type.
func (v *variant) formats() []*doc.Node {
	return filter(v.parts.plain("format"), func(name *doc.Node) bool {
		if name.Text == "int32" {
			return v.kind == doc.Number
		}
		return v.kind == doc.String
	})
}

// keepsFormats reports whether a value that one variant lists is known to fit the formats that another adds.
func keepsFormats(lister, other *variant, value *doc.Node) bool {
	return !slices.ContainsFunc(missing(other.formats(), lister.formats(), canonical), func(name *doc.Node) bool {
		f := format.Named(name.Text)
		return f == nil || !f.Valid(value.Text)
	})
}
