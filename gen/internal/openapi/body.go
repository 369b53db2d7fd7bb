package openapi

import (
	"cmp"
	"fmt"
	"mime"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/h2c/h2c/gen/apiclient"
	"github.com/h2c/h2c/gen/internal/doc"
)

const (
	jsonType  = "application/json"
	bytesType = "application/octet-stream"
)

// mediaType returns a content type without its parameters, or "" if it is none.
func mediaType(contentType string) string {
	name, _, err := mime.ParseMediaType(contentType)
	if err != nil || !strings.Contains(name, "/") {
		return ""
	}
	return name
}

// A content is one of the forms that a body may take.
type content struct {
	contentType string
	node        *doc.Node
	schema      *doc.Node // flattened
}

func (c *converter) addBody(r *request, op *operation) error {
	n, err := c.follow(op.node.Get("requestBody"))
	if err != nil || len(n.Get("content").Entries()) == 0 {
		return err
	}
	body, err := decode[openapi3.RequestBody](n, "description", "required")
	if err != nil {
		return err
	}
	chosen, err := c.chooseContent(n.Get("content"))
	if err != nil {
		return err
	}
	r.body, r.optionalBody = chosen.contentType, !body.Required
	if apiclient.FormatOf(r.body) != apiclient.RawBody && c.isRecord(chosen.schema) {
		return c.addFields(r, chosen)
	}
	a := &argument{Argument: apiclient.Argument{Name: "body", In: apiclient.Body}, required: body.Required}
	r.arguments = append(r.arguments, a)
	if apiclient.FormatOf(r.body) != apiclient.RawBody {
		return c.setSchema(a, chosen.node.Get("schema"), body.Description)
	}
	a.schema = typed("string").Set("description", doc.Text(c.description(chosen.schema, body.Description)))
	if !isText(r.body) {
		a.Style, a.schema = apiclient.Binary, inBase64(a.schema)
	}
	return nil
}

// chooseContent prefers JSON, then forms, then text or bytes.
func (c *converter) chooseContent(offered *doc.Node) (content, error) {
	var usable []content
	var problem error
	for _, m := range offered.Members {
		option, err := c.readContent(m)
		if err != nil {
			problem = cmp.Or(problem, err)
			continue
		}
		usable = append(usable, option)
	}
	if usable == nil {
		return content{}, problem
	}
	preference := []apiclient.Format{apiclient.JSONBody, apiclient.FormBody, apiclient.MultipartBody, apiclient.RawBody}
	rank := func(option content) int {
		if mediaType(option.contentType) == jsonType {
			return -1
		}
		return slices.Index(preference, apiclient.FormatOf(option.contentType))
	}
	return slices.MinFunc(usable, func(a, b content) int { return rank(a) - rank(b) }), nil
}

func (c *converter) readContent(m doc.Member) (content, error) {
	written := m.Value.Get("schema")
	if err := c.checkTop(written); err != nil {
		return content{}, err
	}
	option := content{contentType: m.Key, node: m.Value, schema: c.shape(written)}
	types := c.typesOf(option.schema)
	structured := len(types) > 0 && !slices.Contains(types, "string") || c.variants(option.schema) != nil
	name := mediaType(m.Key)
	switch {
	case name == "":
		return content{}, fmt.Errorf("%q is not a media type", m.Key)
	case name == "text/*":
		option.contentType = "text/plain"
	case strings.Contains(name, "*") && (isFile(option.schema) || !strings.HasPrefix(name, "application/") && name != "*/*"):
		option.contentType = bytesType
	case strings.Contains(name, "*"):
		option.contentType = jsonType
	}
	switch format := apiclient.FormatOf(option.contentType); {
	case format == apiclient.JSONBody:
	case format == apiclient.RawBody && (structured || strings.HasPrefix(name, "multipart/")):
		return content{}, fmt.Errorf("structured data cannot be sent as %s, only as JSON or a form", name)
	case format != apiclient.RawBody && len(types) > 0 && !slices.Contains(types, "object"):
		return content{}, fmt.Errorf("%s needs an object, and the schema is none", name)
	}
	return option, nil
}

func isText(contentType string) bool {
	name := mediaType(contentType)
	return strings.HasPrefix(name, "text/") ||
		slices.ContainsFunc([]string{"xml", "yaml", "json", "jsonl", "graphql", "sql", "jwt"}, func(end string) bool { return strings.HasSuffix(name, end) })
}

// isFile reports whether a flattened schema describes bytes, in 3.0's way or 3.1's.
func isFile(schema *doc.Node) bool {
	return schema.Get("format").Str() == "binary" || schema.Get("type").Str() == "file" ||
		schema.Get("contentMediaType") != nil && schema.Get("contentEncoding") == nil
}

func inBase64(schema *doc.Node) *doc.Node {
	description := sentences(schema.Get("description").Str(), "Give the bytes in base64.")
	return typed("string").Set("contentEncoding", doc.Str("base64")).Set("description", doc.Str(description))
}

// addFields makes an argument of each property of the body.
func (c *converter) addFields(r *request, body content) error {
	for _, p := range c.properties(body.schema) {
		a := &argument{Argument: apiclient.Argument{Name: p.name, In: apiclient.Field}, required: p.required}
		if err := r.add(a, c.readField(r, a, p.schema, body.node.Get("encoding").Get(p.name))); err != nil {
			return err
		}
		if a.required && r.optionalBody {
			a.required = false
			a.schema.Set("description", doc.Str(sentences(a.schema.Get("description").Str(), "Required with any other field of the body.")))
		}
	}
	if others := c.otherMembers(body.schema); others != nil {
		a := new(argument)
		if c.setSchema(a, others, "") != nil || isAnything(a.schema) || c.size(a.schema, unpruned) > maxInput {
			a.schema = doc.True()
		}
		r.otherFields = a.schema
	}
	return nil
}

func (c *converter) readField(r *request, a *argument, written, encoded *doc.Node) error {
	if err := c.setSchema(a, written, ""); err != nil {
		return err
	}
	format := apiclient.FormatOf(r.body)
	if format == apiclient.JSONBody {
		return nil
	}
	a.schema = withoutNull(a.schema)
	encoding, err := decode[openapi3.Encoding](encoded, "contentType", "style", "explode")
	if err != nil {
		return err
	}
	contentType, _, _ := strings.Cut(encoding.ContentType, ",")
	if format == apiclient.MultipartBody && mediaType(contentType) != "" && !strings.Contains(contentType, "*") {
		a.ContentType = contentType
	}
	flat := c.flatten(written)
	switch {
	case format == apiclient.MultipartBody && (isFile(flat) || written.OrNil() == nil): // in 3.1, an empty schema is a file too
		a.Style, a.schema = apiclient.Binary, inBase64(a.schema)
	case format == apiclient.MultipartBody && isFile(c.flatten(flat.Get("items"))):
		a.Style, a.schema = apiclient.Binary, typed("array").Set("items", inBase64(nil)).Set("description", a.schema.Get("description"))
	case !c.mayBeComposite(written):
	case encoding.Style != "" || encoding.Explode != nil:
		return a.setStyle(cmp.Or(encoding.Style, openapi3.SerializationForm), encoding.Explode)
	case apiclient.FormatOf(contentType) == apiclient.JSONBody:
		a.Style = apiclient.JSON
	}
	return nil
}
