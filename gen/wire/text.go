package wire

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The short escapes, and the bytes that they stand for.
const (
	escapeLetters = `"\/bfnrt`
	escapeValues  = "\"\\/\b\f\n\r\t"
)

// plainPrefix returns how many leading bytes are ASCII that a JSON string holds as it is.
func plainPrefix[S string | []byte](s S) int {
	for i := range len(s) {
		if b := s[i]; b < ' ' || b >= utf8.RuneSelf || b == '"' || b == '\\' {
			return i
		}
	}
	return len(s)
}

// AppendString appends s as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func AppendString(dst []byte, s string) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	for {
		n := plainPrefix(s)
		dst, s = append(dst, s[:n]...), s[n:]
		if s == "" {
			return append(dst, '"')
		}
		r, size := utf8.DecodeRuneInString(s)
		s = s[size:]
		if r >= utf8.RuneSelf {
			dst = utf8.AppendRune(dst, r)
		} else if i := strings.IndexByte(escapeValues, byte(r)); i >= 0 {
			dst = append(dst, '\\', escapeLetters[i])
		} else {
			dst = append(dst, '\\', 'u', '0', '0', hex[r>>4], hex[r&0xf])
		}
	}
}

// unescape decodes the inside of a string that the parser accepted. Half a surrogate pair becomes U+FFFD.
func unescape(s []byte) string {
	var b strings.Builder
	b.Grow(len(s))
	for {
		plain, rest, found := bytes.Cut(s, []byte(`\`))
		b.Write(plain)
		if !found {
			return b.String()
		}
		if rest[0] != 'u' {
			b.WriteByte(escapeValues[strings.IndexByte(escapeLetters, rest[0])])
			s = rest[1:]
			continue
		}
		r := hexRune(rest[1:])
		s = rest[5:]
		if utf16.IsSurrogate(r) && bytes.HasPrefix(s, []byte(`\u`)) {
			if pair := utf16.DecodeRune(r, hexRune(s[2:])); pair != utf8.RuneError {
				r, s = pair, s[6:]
			}
		}
		b.WriteRune(r)
	}
}

func hexRune(s []byte) rune {
	n, _ := strconv.ParseUint(string(s[:4]), 16, 16)
	return rune(n)
}
