package diff

import (
	"encoding/json"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf16"
)

// Text returns a line for each finding, in the form that editors follow, and a summary.
func (findings Findings) Text() string {
	return findings.lines(func(f Finding) string {
		return fmt.Sprintf("%s:%d:%d: %s: %s: %s [%s]", f.File, f.Line, f.Column, f.Level, f.Path, f.Message, f.Rule)
	})
}

// JSON returns the verdict and the findings as one object.
func (findings Findings) JSON() string {
	data, _ := json.MarshalIndent(struct { // strings and numbers cannot fail
		Compatible bool     `json:"compatible"`
		Findings   Findings `json:"findings"`
	}{findings.Count(Breaking) == 0, append(Findings{}, findings...)}, "", "  ")
	return Printable(string(data)) + "\n"
}

// GitHub returns the workflow commands that annotate the new spec, and a summary.
func (findings Findings) GitHub() string {
	commands := map[Level]string{Breaking: "error", Look: "warning", Accepted: "notice", Compatible: "notice"}
	message := strings.NewReplacer("%", "%25")
	property := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
	return findings.lines(func(f Finding) string {
		return fmt.Sprintf("::%s file=%s,line=%d,col=%d,title=%s::%s",
			commands[f.Level], property.Replace(f.File), f.Line, f.Column, f.Rule, message.Replace(f.Path+": "+f.Message))
	})
}

func (findings Findings) lines(line func(Finding) string) string {
	return strings.Join(append(each(each(findings, line), printable), findings.summary()), "\n")
}

func (findings Findings) summary() string {
	if len(findings) == 0 {
		return "no changes\n"
	}
	summary := fmt.Sprintf("%d breaking, %d worth a look, %d compatible", findings.Count(Breaking), findings.Count(Look), findings.Count(Compatible))
	if accepted := findings.Count(Accepted); accepted > 0 {
		summary += fmt.Sprintf(", %d accepted", accepted)
	}
	return summary + "\n"
}

// Printable escapes, as JSON does, whatever a terminal would obey or hide. It keeps line breaks.
func Printable(text string) string {
	return strings.Join(each(strings.Split(text, "\n"), printable), "\n")
}

func printable(line string) string {
	var b strings.Builder
	for _, r := range line {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}
