package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/h2c/h2c/gen/apiclient"
	"github.com/h2c/h2c/gen/internal/doc"
	"github.com/h2c/h2c/gen/internal/spec"
)

// An argument is a parameter, a field of the body or the whole body.
type argument struct {
	apiclient.Argument        // how it is sent
	key                string // in the tool's input
	required           bool
	schema             *doc.Node
}

// prefix starts the argument's key if another argument has its name.
func (a *argument) prefix() string {
	if a.In == apiclient.Field {
		return "body"
	}
	return string(a.In)
}

// setStyle applies OpenAPI's defaults.
func (a *argument) setStyle(style string, explode *bool) error {
	a.Style = cmp.Or(apiclient.Style(style), spec.APIStyles[a.In][0])
	a.Explode = a.Style == apiclient.Form
	if explode != nil {
		a.Explode = *explode
	}
	if !slices.Contains(spec.APIStyles[a.In], a.Style) {
		return fmt.Errorf("the style %q is not one for the %s", style, a.In)
	}
	return nil
}

// add takes an argument. One that has a problem is left out, and if it is required, the error says so.
func (r *request) add(a *argument, problem error) error {
	if a.Name == "" {
		problem = errors.New("it has no name")
	}
	switch {
	case problem == nil:
		r.arguments = append(r.arguments, a)
	case a.required:
		return fmt.Errorf("the required argument %q: %w", a.Name, problem)
	default:
		r.notes = append(r.notes, fmt.Sprintf("left out the argument %q: %v", a.Name, problem))
	}
	return nil
}

var parameterPlaces = []string{openapi3.ParameterInPath, openapi3.ParameterInQuery, openapi3.ParameterInHeader, openapi3.ParameterInCookie}

// suppliedHeaders are those that OpenAPI says to ignore as parameters, and those that every request has.
var suppliedHeaders = []string{"accept", "content-type", "authorization", "accept-encoding", "content-length", "host"}

// methodOverride is a header that some APIs need, and that a model may not choose.
const methodOverride = "X-HTTP-Method-Override"

type parameter struct {
	*openapi3.Parameter
	node *doc.Node
}

// parameters returns the path item's and the operation's, which replace them, with the path's first.
func (c *converter) parameters(op *operation) (list []parameter, err error) {
	for _, n := range slices.Concat(op.item.Get("parameters").Elements(), op.node.Get("parameters").Elements()) {
		var p parameter
		p.node, err = c.follow(n)
		if err == nil {
			p.Parameter, err = decode[openapi3.Parameter](p.node, "name", "in", "description", "required", "deprecated", "style", "explode")
		}
		if err != nil {
			return nil, fmt.Errorf("a parameter: %w", err)
		}
		list = append(slices.DeleteFunc(list, p.replaces), p)
	}
	for _, name := range spec.PathVariables(op.path) {
		if implied := (parameter{Parameter: openapi3.NewPathParameter(name)}); !slices.ContainsFunc(list, implied.replaces) {
			list = append(list, implied)
		}
	}
	slices.SortStableFunc(list, func(a, b parameter) int {
		return slices.Index(parameterPlaces, a.In) - slices.Index(parameterPlaces, b.In)
	})
	return list, nil
}

func (p parameter) replaces(other parameter) bool {
	return p.In == other.In && (p.Name == other.Name || p.In == openapi3.ParameterInHeader && strings.EqualFold(p.Name, other.Name))
}

func (c *converter) addParameters(r *request, op *operation) error {
	parameters, err := c.parameters(op)
	if err != nil {
		return err
	}
	for _, p := range parameters {
		a := &argument{Argument: apiclient.Argument{Name: p.Name, In: apiclient.Place(p.In)}, required: p.Required || p.In == openapi3.ParameterInPath}
		if a.In == apiclient.Header && strings.EqualFold(a.Name, bearer.Name) && r.tokens == nil {
			r.tokens = []apiclient.Token{bearer}
		}
		if r.supplies(a) {
			continue
		}
		if fixed := p.node.Get("schema").Get("default").Str(); fixed != "" && a.required && a.In == apiclient.Header && strings.EqualFold(a.Name, methodOverride) {
			r.headers.Set(a.Name, doc.Str(fixed))
			continue
		}
		if err := r.add(a, c.readParameter(a, p)); err != nil {
			return err
		}
	}
	return nil
}

// supplies reports whether the request needs no argument for a parameter.
func (r *request) supplies(a *argument) bool {
	_, fixed, _ := strings.Cut(r.path, "?")
	switch a.In {
	case apiclient.Path:
		return !slices.Contains(spec.PathVariables(r.path), a.Name)
	case apiclient.Query:
		if strings.Contains("&"+fixed, "&"+a.Name+"=") {
			return true
		}
	case apiclient.Header:
		if slices.Contains(suppliedHeaders, strings.ToLower(a.Name)) {
			return true
		}
	}
	return carries(r.tokens, a.In, a.Name)
}

func (c *converter) readParameter(a *argument, p parameter) (err error) {
	switch {
	case !slices.Contains(parameterPlaces, p.In):
		a.required = a.required || p.In == "body" || p.In == "formData" // Swagger 2.0's, and the call is of no use without them
		return fmt.Errorf("%q is no place for a parameter", p.In)
	case a.In == apiclient.Header && !spec.IsArgumentHeader(a.Name):
		return errors.New("a model may not set this header")
	}
	if err := a.setStyle(p.Style, p.Explode); err != nil {
		return err
	}
	schema := p.node.Get("schema")
	for _, media := range p.node.Get("content").Entries() {
		schema = media.Value.Get("schema")
		if apiclient.FormatOf(media.Key) == apiclient.JSONBody {
			a.Style, a.Explode = apiclient.JSON, false
		}
	}
	if err := c.setSchema(a, cmp.Or(schema.OrNil(), typed("string")), p.Description); err != nil {
		return err
	}
	if a.Style != apiclient.JSON {
		a.schema = withoutNull(a.schema) // text has no way to say it
	}
	if a.Style == apiclient.Form && !c.mayBeComposite(schema) {
		a.Explode = true // it makes no difference
	}
	a.schema.Set("deprecated", doc.Flag(p.Deprecated))
	return nil
}

// setSchema gives an argument a schema of its own. A description comes before the schema's.
func (c *converter) setSchema(a *argument, written *doc.Node, description string) error {
	if err := c.checkSchema(written); err != nil {
		return err
	}
	a.schema = c.schema(written).Without()
	if description != "" {
		a.schema.Set("description", doc.Text(c.description(c.flatten(written), description)))
	}
	return nil
}
