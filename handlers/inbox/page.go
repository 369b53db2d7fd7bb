package inbox

import (
	"unicode/utf8"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/store"
)

// bytesFor returns how much to read to get so many characters and know whether there are more.
func bytesFor(chars int64) int64 {
	if chars == 0 {
		return 0
	}
	return min(chars, 1<<40)*utf8.UTFMax + 1
}

func firstChars(text string, chars int64) (head string, more bool) {
	for i := range text {
		if chars--; chars < 0 {
			return text[:i], true
		}
	}
	return text, false
}

// A page is the part of a long text that a caller asks for. Zero characters means all the rest.
type page struct{ offset, chars int64 }

func (p page) span() store.Span { return store.Span{Offset: p.offset, Length: bytesFor(p.chars)} }

// trim takes the text of p.span(), and returns the page and the next one's offset, or 0.
func (p page) trim(text string) (_ string, next int64, _ error) {
	if text != "" && !utf8.RuneStart(text[0]) {
		return "", 0, api.ErrInvalidRequest.Errorf("offset %d is in the middle of a character; use the next_offset that you were given", p.offset)
	}
	if head, more := firstChars(text, p.chars); more && p.chars > 0 {
		return head, p.offset + int64(len(head)), nil
	}
	return text, 0, nil
}
