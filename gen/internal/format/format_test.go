package format_test

import (
	"testing"

	"github.com/h2c/h2c/gen/internal/format"
)

func TestFormats(t *testing.T) {
	cases := map[string]struct{ valid, invalid []string }{
		"date-time": {
			[]string{"2024-02-29t23:59:59.123456789012z", "1998-12-31T15:59:60-08:00"},
			[]string{"next tuesday", "2024-01-01", "2024-01-01T10:00:00", "2023-02-29T10:00:00Z", "2024-01-01 10:00:00Z"},
		},
		"date": {[]string{"0001-01-01"}, []string{"2024-1-1", "2024-04-31", "2024-01-01T00:00:00Z", "+024-01-01"}},
		"time": {
			[]string{"23:59:60Z", "00:00:00.5+05:30"},
			[]string{"09:30:00", "9:30:00,5Z", "24:00:00Z", "12:00:60Z", "09:30:00.Z", "09:30:00+24:00", "09:30:00+0530"},
		},
		"duration":              {[]string{"P2W", "PT0S", "P1Y2M"}, []string{"P", "PT", "P1DT", "90s", "PT1.5S", "P1W2D", "P1H", "PT1S\n"}},
		"uuid":                  {[]string{"123E4567-E89B-12D3-A456-426614174000"}, []string{"123e4567e89b12d3a456426614174000", "123e4567-e89b-12d3-a456-42661417400g"}},
		"email":                 {[]string{"a.b+c@x-y.example"}, []string{"ada", "ada@localhost", "a..b@example.com", "Ada <ada@example.com>", "a@b@example.com"}},
		"hostname":              {[]string{"localhost", "example.com."}, []string{"-a.com", "a_b.com", "a..com", "é.com"}},
		"ipv4":                  {[]string{"0.0.0.0"}, []string{"256.0.0.1", "01.0.0.1", "::1"}},
		"ipv6":                  {[]string{"::ffff:192.0.2.1"}, []string{"192.0.2.1", "fe80::1%eth0"}},
		"uri":                   {[]string{"urn:a:b", "file:///a", "http://u:p@[::1]:80/?a=/#b"}, []string{"/a", "example.com", "http://a/b c", "http://a/é", "http://a/%zz", "a:"}},
		"uri-reference":         {[]string{"#a", "//example.com", "a/b:c"}, []string{`a\b`, "#a#b", "1:b"}},
		"uri-template":          {[]string{"/a{?b,c*}{+d:3}"}, []string{"/a{b", "/a b"}},
		"url":                   {[]string{"http://example.com/é"}, []string{"example.com", "mailto:a@example.com"}},
		"json-pointer":          {[]string{"/~0~1/"}, []string{"a", "/~", "/~2"}},
		"relative-json-pointer": {[]string{"0#", "10"}, []string{"/a", "01/a", "1##"}},
		"byte":                  {[]string{"aGV5\r\naGk="}, []string{"aGk", "a\nGk=", "a-_="}},
	}
	for _, f := range format.All {
		c := cases[f.Name]
		if len(c.invalid) == 0 {
			t.Errorf("%s has no cases", f.Name)
		}
		for _, s := range append(c.valid, f.Example) {
			if !f.Valid(s) {
				t.Errorf("%q should be a valid %s", s, f.Name)
			}
		}
		for _, s := range c.invalid {
			if f.Valid(s) {
				t.Errorf("%q should not be a valid %s", s, f.Name)
			}
		}
	}
}
