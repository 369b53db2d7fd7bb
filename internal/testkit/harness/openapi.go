package harness

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// OpenAPIFile is the path of the inbox's committed document, from any package's tests.
var OpenAPIFile = func() string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "../../../generated/inbox/openapi.json")
}()

var OpenAPI = sync.OnceValue(func() *openAPIDocument {
	text, _ := os.ReadFile(OpenAPIFile)
	parsed, _ := jsonschema.UnmarshalJSON(strings.NewReader(string(text)))
	d := &openAPIDocument{root: parsed, compiler: jsonschema.NewCompiler()}
	_ = d.compiler.AddResource("file:///openapi.json", parsed)
	return d
})

type openAPIDocument struct {
	root any

	mu       sync.Mutex
	compiler *jsonschema.Compiler
}

func (d *openAPIDocument) has(keys ...string) bool {
	value := d.root
	for _, key := range keys {
		fields, _ := value.(Object)
		value = fields[key]
	}
	return value != nil
}

func (d *openAPIDocument) Schema(keys ...string) (*jsonschema.Schema, error) {
	pointer := "file:///openapi.json#/" + strings.NewReplacer("/", "~1", " ", "/").Replace(strings.Join(keys, " "))
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.compiler.Compile(pointer)
}

// checkAgainstOpenAPI fails the test if a documented route answers with something undocumented.
func checkAgainstOpenAPI(t *testing.T, response *http.Response, mediaType, body string) {
	t.Helper()
	d := OpenAPI()
	responses := []string{"paths", response.Request.URL.Path, strings.ToLower(response.Request.Method), "responses"}
	if !d.has(responses...) {
		return
	}
	keys := slices.Concat(responses, []string{"200", "content", mediaType, "schema"})
	switch {
	case response.StatusCode != http.StatusOK:
		keys = []string{"components", "responses", "Error", "content", mediaType, "schema"}
	case mediaType == "text/event-stream":
		keys = append(keys, "contentSchema")
	}

	schema, err := d.Schema(keys...)
	var value any
	if err == nil {
		value, err = jsonschema.UnmarshalJSON(strings.NewReader(body))
	}
	if err == nil {
		err = schema.Validate(value)
	}
	if err != nil {
		t.Errorf("%s answered %d %.300s, against its OpenAPI document: %v", response.Request.URL.Path, response.StatusCode, body, err)
	}
}
