package plan

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/h2c/h2c/gen/internal/spec"
)

func TestNames(t *testing.T) {
	for _, c := range []struct{ name, identifier, file string }{
		{"h2c_status_bar", "H2CStatusBar", "h2c_status_bar"},
		{"sessionId", "SessionID", "session_id"},
		{"getHTTPUrl", "GetHTTPURL", "get_http_url"},
		{"userIDs", "UserIDs", "user_ids"},
		{"API-post-page", "APIPostPage", "api_post_page"},
		{"SHOUT_OUT", "ShoutOut", "shout_out"},
		{"utf8String", "Utf8String", "utf8_string"},
		{"2fa", "X2fa", "2fa"},
		{"größe", "Größe", "größe"},
		{"検索", "X検索", "検索"},
		{"../_hidden", "Hidden", "hidden"},
		{"run_test", "RunTest", "run_test_tool"},
		{"list_windows", "ListWindows", "list_windows_tool"},
		{"aux", "Aux", "tool"},
		{"?", "X", "tool"},
	} {
		if identifier, file := exported(c.name), fileName(c.name); identifier != c.identifier || file != c.file {
			t.Errorf("%s gives %s and %s, want %s and %s", c.name, identifier, file, c.identifier, c.file)
		}
	}
}

func TestValueWords(t *testing.T) {
	for value, want := range map[string]string{
		"read-only": "ReadOnly", "<=": "LessEqual", "-date": "MinusDate", "-1": "Minus1", "c++": "CPlusPlus", " ": "Empty", "?": "Value",
	} {
		if got := valueWord(value); got != want {
			t.Errorf("%q gives %s, want %s", value, got, want)
		}
	}
}

func TestOrderDoesNotDecideWhoGetsAName(t *testing.T) {
	owners := func(first, second string) map[string]string {
		text := strings.NewReplacer("ONE", first, "TWO", second).Replace(`
errors: {ONE: {status: 400}, TWO: {status: 400}}
types: {ONE: {description: ONE}, TWO: {description: TWO}, Choice: {enum: [ONE, TWO]}}
tools: [{name: ONE}, {name: TWO}, {name: fields, inputSchema: {properties: {ONE: {}, TWO: {}}}}]`)
		s, _, err := spec.Load("spec", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		p, owners := New(s), map[string]string{}
		for i := range 2 {
			field, value := p.Tools[2].Args.Fields[i], p.Types[0].Values[i]
			owners[p.Errors[i].Name], owners["type "+p.Aliases[i].Name] = p.Errors[i].Code, p.Aliases[i].Doc
			owners["method "+p.Tools[i].Name], owners["field "+field.Name], owners[value.Name] = p.Tools[i].Spec.Name, field.Key, value.Text
		}
		return owners
	}
	if diff := cmp.Diff(owners("a-b", "a_b"), owners("a_b", "a-b")); diff != "" {
		t.Error(diff)
	}
}
