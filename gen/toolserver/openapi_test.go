package toolserver_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/h2c/h2c/gen/internal/golden"
	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/gen/tooltest"
)

func validOpenAPI(t *testing.T, data []byte) *openapi3.T {
	t.Helper()
	document, err := openapi3.NewLoader().LoadFromData(data)
	if err == nil {
		err = document.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func TestCommittedOpenAPIDocumentsAreValid(t *testing.T) {
	for _, path := range golden.Files(t, "../../generated/*/openapi.json") {
		validOpenAPI(t, []byte(golden.Read(t, path)))
	}
}

// TestOpenAPIDescribesTheServer has an outside library judge real requests and answers by the served document.
func TestOpenAPIDescribesTheServer(t *testing.T) {
	handler := newServer(toolserver.Options{Authorize: tooltest.AllowAll().Authorize}).RESTHandler()
	send := func(r *http.Request) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, r)
		return w
	}
	router, err := legacy.NewRouter(validOpenAPI(t, send(httptest.NewRequest(http.MethodGet, "/openapi.json", nil)).Body.Bytes()))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct{ method, target, body string }{
		{"GET", "/notes/a?tags=x&tags=y&pinned=true&limit=2", ""},
		{"GET", "/notes/a?limit=0", ""},
		{"GET", "/notes/missing", ""},
		{"PUT", "/notes/a", `{"due":null,"data":{"a":1}}`},
		{"PUT", "/notes/a", `{"unknown":1}`},
		{"POST", "/whoami", `{}`},
		{"POST", "/misbehave", `{"how":"busy"}`},
		{"POST", "/misbehave", `{"how":"panic"}`},
		{"POST", "/misbehave", `{}`},
	} {
		request := func() *http.Request {
			r := httptest.NewRequest(c.method, c.target, strings.NewReader(c.body))
			r.Header.Set("Content-Type", "application/json")
			return r
		}
		route, pathParams, err := router.FindRoute(request())
		if err != nil {
			t.Fatal(c, err)
		}
		strict := &openapi3filter.Options{IncludeResponseStatus: true, AuthenticationFunc: openapi3filter.NoopAuthenticationFunc}
		input := &openapi3filter.RequestValidationInput{Request: request(), PathParams: pathParams, Route: route, Options: strict}
		w := send(request())
		if err := openapi3filter.ValidateRequest(t.Context(), input); (err != nil) != (w.Code == http.StatusBadRequest) {
			t.Errorf("%v: the server answered %d, but the document says: %v", c, w.Code, err)
		}
		answer := &openapi3filter.ResponseValidationInput{
			RequestValidationInput: input, Status: w.Code, Header: w.Header(), Body: io.NopCloser(w.Body), Options: strict,
		}
		if err := openapi3filter.ValidateResponse(t.Context(), answer); err != nil {
			t.Errorf("%v: %v", c, err)
		}
	}
}
