package apiclient

import (
	"bytes"
	"cmp"
	"mime"
	"mime/multipart"
	"net/textproto"
	"strings"

	"github.com/h2c/h2c/gen/wire"
)

// A Format is a way to write a body.
type Format int

const (
	RawBody Format = iota // one argument, as text or bytes
	JSONBody
	FormBody
	MultipartBody
)

// FormatOf returns the way in which a body of a media type is written.
func FormatOf(contentType string) Format {
	switch mediaType, _, _ := mime.ParseMediaType(contentType); {
	case strings.HasSuffix(mediaType, "/json"), strings.HasSuffix(mediaType, "+json"):
		return JSONBody
	case mediaType == "application/x-www-form-urlencoded":
		return FormBody
	case mediaType == "multipart/form-data":
		return MultipartBody
	}
	return RawBody
}

// body writes the argument that is the whole body, or else the fields. Without a body, contentType is empty.
func (op *Operation) body(whole, fields []given) (body []byte, contentType string, err error) {
	format := FormatOf(op.Body)
	switch {
	case whole == nil && fields == nil && (op.OptionalBody || format == RawBody):
		return nil, "", nil
	case whole == nil:
	case format == JSONBody:
		return whole[0].value, op.Body, nil
	case whole[0].Style == Binary:
		body, err = whole[0].bytes(whole[0].Name)
		return body, op.Body, err
	case format == RawBody:
		return []byte(whole[0].text()), op.Body, nil
	default:
		for _, e := range whole[0].entries() {
			fields = append(fields, given{Argument{Name: e.key, Style: whole[0].Style, Explode: whole[0].Explode}, e.value})
		}
	}
	switch format {
	case FormBody:
		return []byte(strings.Join(assignments(fields), "&")), op.Body, nil
	case MultipartBody:
		return multipartBody(fields)
	}
	members := make([]wire.Member, len(fields))
	for i, f := range fields {
		members[i] = wire.Member{Key: f.Name, Value: f.value}
	}
	return wire.JoinMembers(members), op.Body, nil
}

func multipartBody(fields []given) (body []byte, contentType string, err error) {
	var out bytes.Buffer
	w := multipart.NewWriter(&out)
	for _, f := range fields {
		if err := writeParts(w, f); err != nil {
			return nil, "", err
		}
	}
	err = w.Close()
	return out.Bytes(), w.FormDataContentType(), err
}

func writeParts(w *multipart.Writer, f given) error {
	switch {
	case f.isNull():
	case f.isList() && (f.Style == "" || f.Style == Binary):
		for _, item := range f.entries() {
			if err := writeParts(w, given{f.Argument, item.value}); err != nil {
				return err
			}
		}
	case f.Style == Binary:
		data, err := f.bytes(f.Name)
		if err != nil {
			return err
		}
		return writePart(w, multipart.FileContentDisposition(f.Name, f.Name), cmp.Or(f.ContentType, "application/octet-stream"), data)
	default:
		if f.Style == JSON || f.Style == "" && f.isObject() {
			f.ContentType = cmp.Or(f.ContentType, "application/json")
		}
		for _, p := range f.pairs(f.value, verbatim) {
			if err := writePart(w, `form-data; name="`+partName.Replace(p.name)+`"`, f.ContentType, []byte(p.text)); err != nil {
				return err
			}
		}
	}
	return nil
}

// partName escapes a field's name as browsers do.
var partName = strings.NewReplacer(`"`, "%22", `\`, "%5C", "\r", "%0D", "\n", "%0A")

func writePart(w *multipart.Writer, disposition, contentType string, data []byte) error {
	header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if contentType != "" {
		header.Set("Content-Type", contentType)
	}
	part, err := w.CreatePart(header)
	if err == nil {
		_, err = part.Write(data)
	}
	return err
}
