// Package format checks the string formats of JSON Schema that MCP clients check.
//
// A client refuses a whole result over one bad value. So where a format's RFC allows
// more than the TypeScript SDK's validator does, as in user@localhost, the validator counts.
package format

import (
	"encoding/base64"
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"time"
)

// A Format is one kind of string.
type Format struct {
	Name    string
	What    string // in words, with an article
	Example string
	Valid   func(string) bool
}

// All lists the formats that are checked.
var All = []*Format{
	{"date-time", "a date and time with a zone", "2030-01-31T09:30:00Z", isDateTime},
	{"date", "a date", "2030-01-31", isDate},
	{"time", "a time with a zone", "09:30:00Z", isTime},
	{"duration", "an ISO 8601 duration in whole units", "P1DT2H30M", isDuration},
	{"uuid", "a UUID", "123e4567-e89b-12d3-a456-426614174000", isUUID},
	{"email", "an email address", "ada@example.com", isEmail},
	{"hostname", "a host name", "example.com", isHostname},
	{"ipv4", "an IPv4 address", "192.0.2.1", isIPv4},
	{"ipv6", "an IPv6 address", "2001:db8::1", isIPv6},
	{"uri", "an absolute, percent-encoded URI", "https://example.com/a%20b", isURI},
	{"uri-reference", "a percent-encoded URI or a relative one", "../a%20b", isURIReference},
	{"uri-template", "a URI template", "https://example.com/notes/{id}", isURITemplate},
	{"url", "a web address", "https://example.com/", isURL},
	{"json-pointer", "a JSON pointer", "/items/0", isPointer},
	{"relative-json-pointer", "a relative JSON pointer", "1/items", isRelativePointer},
	{"byte", "base64 with padding", "aGk=", isBase64},
}

// Named returns a format, or nil if it is not checked.
func Named(name string) *Format {
	for _, f := range All {
		if f.Name == name {
			return f
		}
	}
	return nil
}

// Demand is what to tell the sender of a string that is not valid.
func (f *Format) Demand() string { return "must be " + f.What + ", such as " + f.Example }

// lazy compiles a pattern on first use, which keeps a program's start quick.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

const (
	digits    = "0123456789"
	hexDigits = digits + "abcdefABCDEF"
)

// only reports whether s consists of the characters in set.
func only(s, set string) bool { return strings.TrimLeft(s, set) == "" }

// alphanumeric reports whether s consists of ASCII letters, digits and the characters in others.
func alphanumeric(s, others string) bool {
	for _, b := range []byte(s) {
		if (b|0x20 < 'a' || b|0x20 > 'z') && (b < '0' || b > '9') && strings.IndexByte(others, b) < 0 {
			return false
		}
	}
	return true
}

func isDateTime(s string) bool {
	const at = len(time.DateOnly)
	return len(s) > at && (s[at] == 'T' || s[at] == 't') && isDate(s[:at]) && isTime(s[at+1:])
}

func isDate(s string) bool {
	_, err := time.Parse(time.DateOnly, s)
	return err == nil
}

// isTime is RFC 3339's full-time. time.Parse takes more, such as 9:30:00,5Z, and no leap second.
func isTime(s string) bool {
	if len(s) <= len(time.TimeOnly) || s[5] != ':' || !only(s[6:8], digits) {
		return false
	}
	seconds, zone := s[6:8], s[8:]
	if fraction, ok := strings.CutPrefix(zone, "."); ok {
		zone = strings.TrimLeft(fraction, digits)
		if zone == fraction {
			return false
		}
	}
	local, localOK := minutes(s[:5])
	offset, offsetOK := zoneMinutes(zone)
	const day = 24 * 60
	return localOK && offsetOK && (seconds < "60" || seconds == "60" && (local-offset+day)%day == day-1)
}

// minutes reads hh:mm.
func minutes(s string) (n int, ok bool) {
	t, err := time.Parse("15:04", s)
	return t.Hour()*60 + t.Minute(), err == nil && len(s) == len("15:04")
}

func zoneMinutes(zone string) (n int, ok bool) {
	if west, ok := strings.CutPrefix(zone, "-"); ok {
		n, ok = minutes(west)
		return -n, ok
	}
	if east, ok := strings.CutPrefix(zone, "+"); ok {
		return minutes(east)
	}
	return 0, zone == "Z" || zone == "z"
}

var duration = lazy(`^P(\d+W|(\d+Y)?(\d+M)?(\d+D)?(T(\d+H)?(\d+M)?(\d+S)?)?)$`)

func isDuration(s string) bool {
	return s != "P" && !strings.HasSuffix(s, "T") && duration().MatchString(s)
}

func isUUID(s string) bool {
	return len(s) == 36 && s[8] == '-' && s[13] == '-' && s[18] == '-' && s[23] == '-' &&
		strings.Count(s, "-") == 4 && only(s, hexDigits+"-")
}

func isEmail(s string) bool {
	local, domain, _ := strings.Cut(s, "@")
	for atom := range strings.SplitSeq(local, ".") {
		if atom == "" || !alphanumeric(atom, "!#$%&'*+/=?^_`{|}~-") {
			return false
		}
	}
	return strings.Contains(domain, ".") && !strings.HasSuffix(domain, ".") && isHostname(domain)
}

func isHostname(s string) bool {
	s = strings.TrimSuffix(s, ".")
	for label := range strings.SplitSeq(s, ".") {
		if label == "" || len(label) > 63 || !alphanumeric(label, "-") || strings.Trim(label, "-") != label {
			return false
		}
	}
	return len(s) <= 253
}

func isIPv4(s string) bool {
	address, _ := netip.ParseAddr(s)
	return address.Is4()
}

func isIPv6(s string) bool {
	address, _ := netip.ParseAddr(s)
	return address.Is6() && address.Zone() == ""
}

func isPointer(s string) bool {
	return (s == "" || s[0] == '/') && strings.Count(s, "~") == strings.Count(s, "~0")+strings.Count(s, "~1")
}

func isRelativePointer(s string) bool {
	rest := strings.TrimLeft(s, digits)
	steps := s[:len(s)-len(rest)]
	return (steps == "0" || steps != "" && steps[0] != '0') && (rest == "#" || isPointer(rest))
}

// isBase64 allows line breaks where MIME has them, which is between groups of four.
func isBase64(s string) bool {
	_, err := base64.StdEncoding.DecodeString(s)
	firstBreak := strings.IndexAny(s, "\r\n")
	return err == nil && (firstBreak < 0 || firstBreak%4 == 0)
}
