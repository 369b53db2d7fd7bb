package plan

import "testing"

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
