package settings

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/h2c/h2c/internal/sandbox"
)

func asUTF16(text string) string {
	encoded := []byte(utf16Mark)
	for _, unit := range utf16.Encode([]rune(text)) {
		encoded = append(encoded, byte(unit), byte(unit>>8))
	}
	return string(encoded)
}

func TestPathsFollowTheConfigDir(t *testing.T) {
	s := sandbox.Enter(t)
	for _, c := range []struct{ configDir, user, state string }{
		{"", "~/.claude/settings.json", "~/.claude.json"},
		{s.Path("~/work"), "~/work/settings.json", "~/work/.claude.json"},
		{"relative", "relative/settings.json", "relative/.claude.json"},
	} {
		t.Setenv("CLAUDE_CONFIG_DIR", c.configDir)
		user, err := UserFile()
		sandbox.Must(t, err)
		state, err := StateFile()
		sandbox.Must(t, err)
		if user != s.Path(c.user) || state != s.Path(c.state) {
			t.Errorf("CLAUDE_CONFIG_DIR=%s gives %s and %s", c.configDir, user, state)
		}
	}
}

func TestReadPermissions(t *testing.T) {
	const rules = `{"permissions": {"allow": ["Read"], "ask": ["Edit"], "deny": ["Bash(é)"]}}`
	all := Permissions{Allow: []string{"Read"}, Ask: []string{"Edit"}, Deny: []string{"Bash(é)"}}
	denyRead := Permissions{Deny: []string{"Read"}}
	for name, c := range map[string]struct {
		text string
		want Permissions
	}{
		"plain":         {rules, all},
		"UTF-8 mark":    {utf8Mark + rules, all},
		"UTF-16":        {asUTF16(rules), all},
		"blank":         {" \r\n", Permissions{}},
		"other case":    {`{"Permissions": {"deny": ["Read"]}}`, Permissions{}},
		"duplicate":     {`{"permissions": {"allow": ["Bash"]}, "permissions": {"deny": ["Read"]}}`, denyRead},
		"escaped key":   {`{"permissions": {"d\u0065ny": ["Read"]}}`, denyRead},
		"stray entries": {`{"permissions": {"deny": [5, "Read", null]}}`, denyRead},
	} {
		s := sandbox.New(t)
		s.Write("settings.json", c.text)
		got, err := ReadPermissions(s.Path("settings.json"))
		if err != nil || !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestAMissingFileHasNoPermissions(t *testing.T) {
	s := sandbox.New(t)
	s.Write("file", "")
	for _, path := range []string{"none/settings.json", "file/settings.json"} {
		if got, err := ReadPermissions(s.Path(path)); err != nil || !reflect.DeepEqual(got, Permissions{}) {
			t.Errorf("%s: got %+v, %v", path, got, err)
		}
	}
}

func TestErrorsNameTheFileAndLine(t *testing.T) {
	for text, want := range map[string]string{
		"{\n  // why\n}":                         ":2: not valid JSON",
		"{\r\n  \"a\": 1,\r\n}":                  ":3: not valid JSON",
		"{\n  \"a\": \"open\n}":                  ":2: not valid JSON",
		"{\n  \"a\": 1\n":                        ":2: not valid JSON",
		"{}\n{}":                                 ":2: not valid JSON",
		asUTF16("{\n\n'a': 1}"):                  ":3: not valid JSON",
		strings.Repeat("[", 1<<20):               ":1: not valid JSON",
		"\n[]":                                   ":2: not a JSON object",
		"null":                                   ":1: not a JSON object",
		"{\n\"permissions\": []}":                ":2: permissions has the wrong type",
		"{\"permissions\": {\n\"ask\": \"Rm\"}}": ":2: permissions.ask has the wrong type",
	} {
		s := sandbox.New(t)
		s.Write("settings.json", text)
		_, err := ReadPermissions(s.Path("settings.json"))
		if err == nil || !strings.HasPrefix(err.Error(), s.Path("settings.json")+want) {
			t.Errorf("%.40q: got %v, want %s", text, err, want)
		}
	}
}
