package apiclient

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const preferJSON = "application/json, */*;q=0.8"

// A given is an argument of one call.
type given struct {
	Argument
	value
}

func (op *Operation) argument(key string) Argument {
	if a, listed := op.Arguments[key]; listed {
		a.Name = cmp.Or(a.Name, key)
		return a
	}
	if op.Body != "" {
		return Argument{In: Field, Name: key}
	}
	return Argument{In: Query, Name: key, Style: Form, Explode: true}
}

// request builds the request for a JSON object of arguments. An error is the caller's to mend.
func (op *Operation) request(ctx context.Context, base *url.URL, args value) (*http.Request, error) {
	placed := map[Place][]given{}
	for _, e := range args.entries() {
		a := op.argument(e.key)
		placed[a.In] = append(placed[a.In], given{a, e.value})
	}
	address, err := op.address(*base, placed[Path], placed[Query])
	if err != nil {
		return nil, err
	}
	body, contentType, err := op.body(placed[Body], placed[Field])
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, op.Method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Accept", cmp.Or(op.Accept, preferJSON))
	if contentType != "" {
		req.Header.Set("Content-Type", contentType)
	}
	for name, text := range op.Headers {
		req.Header.Set(name, text)
	}
	if cookies := assignments(placed[Cookie]); cookies != nil {
		req.Header.Set("Cookie", strings.Join(cookies, "; "))
	}
	return req, setHeaders(req.Header, placed[Header])
}

// assignments returns the arguments' pairs as escaped name=text.
func assignments(args []given) (list []string) {
	for _, g := range args {
		for _, p := range g.pairs(g.value, escape) {
			list = append(list, p.name+"="+p.text)
		}
	}
	return list
}

func (op *Operation) address(base url.URL, inPath, inQuery []given) (string, error) {
	template, fixedQuery, _ := strings.Cut(op.Path, "?")
	path, err := expand(template, inPath)
	if err != nil {
		return "", err
	}
	base.RawPath = strings.TrimRight(base.EscapedPath(), "/") + path
	base.Path, err = url.PathUnescape(base.RawPath)
	if err != nil {
		return "", err
	}
	query := append([]string{base.RawQuery, fixedQuery}, assignments(inQuery)...)
	base.RawQuery = strings.Join(slices.DeleteFunc(query, func(part string) bool { return part == "" }), "&")
	return base.String(), nil
}

// expand fills in a path's variables. The result has the same segments as the template, to any server.
func expand(template string, args []given) (string, error) {
	var replacements []string
	for _, g := range args {
		if strings.Join(g.words(g.value, verbatim), "") == "" {
			return "", fmt.Errorf("%s is part of the path, so it cannot be empty", g.Name)
		}
		replacements = append(replacements, "{"+g.Name+"}", g.inPath(g.value))
	}
	fill := strings.NewReplacer(replacements...)
	segments := strings.Split(template, "/")
	for i, segment := range segments {
		segments[i] = fill.Replace(segment)
		if segments[i] != segment && climbing.MatchString(segments[i]) {
			return "", fmt.Errorf("%s is part of the path, so it cannot have . or .. as a step, or only slashes", segment)
		}
	}
	return strings.Join(segments, "/"), nil
}

// climbing matches an escaped segment that has a dot segment in it, or only slashes. Escaping is not enough for those:
// proxies decode a path before they resolve it, some more than once, and some drop what follows a semicolon.
var climbing = func() *regexp.Regexp {
	const slash, dot, semicolon = `%(25)*(2f|5c)`, `(\.|%(25)*2e)`, `;|%(25)*3b`
	return regexp.MustCompile(`(?i)(^|` + slash + `)` + dot + `{1,2}($|` + slash + `|` + semicolon + `)|^(` + slash + `)*$`)
}()

func setHeaders(header http.Header, args []given) error {
	for _, g := range args {
		text := strings.Join(g.words(g.value, verbatim), ",")
		if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\t' }) {
			return fmt.Errorf("%s is a header, so it cannot hold a line break or another control character", g.Name)
		}
		if !g.isNull() {
			header.Set(g.Name, text)
		}
	}
	return nil
}
