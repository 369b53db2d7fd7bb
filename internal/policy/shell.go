package policy

import (
	"regexp"
	"strings"
	"sync"

	"github.com/h2c/h2c/internal/project"
)

// readers are the commands of a read-only task, each with the flags that it
// may have. None of those writes, runs a program, names a file or follows a link.
var readers = sync.OnceValue(func() map[string]*regexp.Regexp {
	const history = `-[0-9]*|-[nsw]|--(oneline|stat|shortstat|numstat|name-only|name-status|graph|all|` +
		`decorate|reverse|no-merges|no-color|follow|short|branch|porcelain|cached|staged)|` +
		`--(format|pretty|date|since|until|author|grep|max-count)=.*`
	const contents = history + `|-p|-[UL][0-9,]*`
	flags := map[string]string{
		"pwd":  ``,
		"ls":   `-[aAdFhlrRSt1]+`,
		"cat":  `-n`,
		"head": `-[cn]?[0-9]*`,
		"tail": `-[cn]?\+?[0-9]*`,
		"wc":   `-[clmw]+`,
		"grep": `-[nilLcvwxEFPohHsIABCm0-9]+|-e`, // -r would read files that deny rules hide
		"find": `-(name|iname|path|ipath|type|maxdepth|mindepth|not|o|a|size|mtime|empty|prune|print)`,

		"git log": history, "git status": history, "git ls-files": history,
		openHistory + "git log": contents, openHistory + "git show": contents,
		openHistory + "git diff": contents, openHistory + "git blame": contents,
	}
	compiled := map[string]*regexp.Regexp{}
	for command, pattern := range flags {
		compiled[command] = regexp.MustCompile(`^(--|` + pattern + `)$`)
	}
	return compiled
})

// openHistory marks the readers that need Policy.OpenHistory.
const openHistory = "open history: "

// shellToken matches an operator, or a word in which the shell expands nothing.
var shellToken = sync.OnceValue(func() *regexp.Regexp {
	const (
		operator = `&&|\|\||[|;]`
		literal  = `[\pL\pN_./,:@%+-]|'[^']*'|"[^"$\\!\x60]*"`
		word     = `(?:` + literal + `)(?:` + literal + `|[=^]|~[0-9])*` // the last three are special only at the start
	)
	return regexp.MustCompile(`^(?:(` + operator + `)|(` + word + `)) *`)
})

// onlyReads reports whether a command line is certain to do nothing but read inside the project.
// Claude Code has such a check too, but the owner's allow rules and hooks switch it off.
func (p Policy) onlyReads(dir, line string) bool {
	var words []string
	for line = strings.TrimSpace(line); line != ""; {
		token := shellToken().FindStringSubmatch(line)
		switch {
		case token == nil:
			return false
		case token[1] == "":
			words = append(words, unquote(token[2]))
		case !p.commandReads(dir, words):
			return false
		default:
			words = nil
		}
		line = line[len(token[0]):]
	}
	return p.commandReads(dir, words)
}

func (p Policy) commandReads(dir string, words []string) bool {
	if len(words) == 0 || strings.Contains(words[0], " ") {
		return false
	}
	if len(words) > 1 && words[0] == "git" {
		words = append([]string{"git " + words[1]}, words[2:]...)
	}
	flags := readers()[words[0]]
	if wider := readers()[openHistory+words[0]]; wider != nil && p.OpenHistory {
		flags = wider
	}
	if flags == nil || !p.inside(dir, ".") {
		return false
	}
	for _, word := range words[1:] {
		// Any word may turn out to be a path, a flag after "--" included.
		if strings.HasPrefix(word, "-") && !flags.MatchString(word) || !project.Contains(p.Root, dir, word) {
			return false
		}
	}
	return true
}

func unquote(word string) string {
	var plain strings.Builder
	var open rune
	for _, r := range word {
		switch {
		case r == open:
			open = 0
		case open == 0 && (r == '\'' || r == '"'):
			open = r
		default:
			plain.WriteRune(r)
		}
	}
	return plain.String()
}
