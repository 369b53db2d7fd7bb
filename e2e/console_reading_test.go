//go:build e2e

package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

// numbered returns n copies of a format, each with its number.
func numbered(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i+1)
	}
	return text.String()
}

func TestConsoleSaysWhyATaskWasRefused(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	p := openConsole(u, desktop)
	p.fill("[name=prompt]", "look around")
	p.press("Worktree")
	p.press("Start task")
	p.seeIn(".problem", "needs git")

	p.press("Shared checkout")
	p.press("Read only")
	p.press("Start task")
	task := c.Done(p.taskID(""))
	Want(t, "the task", []any{task.Title, task.PermissionMode, task.Isolation}, []any{"look around", api.ModeReadOnly, api.IsolationShared})
	p.press("New task")
	p.until("document.querySelector('.new-task textarea')?.value === ''")
}

func TestConsoleShowsEveryKindOfChange(t *testing.T) {
	onBothSites(t, NewStandInUser, nil, func(t *testing.T, s *site) {
		u := s.u
		u.Write("gone.txt", "bye\n")
		u.Write("run.sh", "true\n")
		u.Write("long.txt", numbered(30, "line %d\n"))
		u.Commit()
		id := s.Create(Bash(`rm gone.txt; chmod +x run.sh; printf '\0\1' > blob.bin; touch 'empty file'; ln -s run.sh link;`+
			`printf 'a\rdiff --git a/x b/x\n-- b' > odd.txt; printf 'caf\351\n' > latin.txt;`+
			`sed 's/^line 2$/two/; s/^line 29$/late/' long.txt > new; mv new long.txt`), "permission_mode", "bypass")
		p := s.open().openTask(id)
		p.press("Changes")
		p.seeIn(".changes", "8 files changed", "100755") // files are drawn in turn, and this is in the last

		files := evaluate[[]string](p, `[...document.querySelectorAll(".changes summary")].map((s) => [...s.children].map((part) => part.textContent.trim()).join("|"))`)
		Want(t, "files", files, []string{
			"blob.bin|added, binary|", "empty file|added|", "gone.txt|deleted|−1", "latin.txt|added, not UTF-8, read as Latin-1|+1", "link|added, symbolic link|+1",
			"long.txt||+2 −2", "odd.txt|added|+2", "run.sh|mode 100644 → 100755|",
		})
		added := evaluate[[]string](p, `[...document.querySelectorAll(".changes ins")].map((line) => line.parentNode.dataset.number + " " + line.textContent)`)
		Want(t, "added lines", added, []string{"1 café", "1 run.sh", "2 two", "29 late", "1 aCRdiff --git a/x b/x", "2 -- b"})
		p.review("kinds")
		Want(t, "the follow-up's mode", evaluate[string](p, "document.querySelector('.follow-up select').value"), "approve")

		id = s.Create(Bash("echo small > a.txt; yes 'a line that takes up room' | head -n 330000 > b.txt"), "permission_mode", "bypass")
		s.Done(id)
		p.openTask(id+"/changes").seeIn(".changes", "2 files changed", "b.txt", "too long to show", "h2c diff "+id, "small")
	})
}

// An answer is parsed in pieces. Wherever they are cut, each item must come out once, in order and as what it is.
func TestConsoleKeepsTheShapeOfALongAnswer(t *testing.T) {
	t.Parallel()
	const n = 5000
	shapes := []struct{ source, selector string }{
		{numbered(n, "item%d\n\n"), "p"},
		{numbered(n, "item%d\r\n\r\n"), "p"},
		{numbered(n, "item%d "), "p"},
		{numbered(n, "%[1]d. item%[1]d\n"), "ol > li"},
		{numbered(n, "- x\n  - item%d\n"), "li li"},
		{numbered(n, "> item%d\n"), "blockquote"},
		{"Before\n\n````go\n" + numbered(n, "item%d\n\n```\n") + "````\n", "pre"},
		{"1. Run:\n\n   ```sh\n" + numbered(n, "   # item%d\n\n") + "   ```\n2. Next\n", "ol > li > pre"},
		{"- a\n  - ```\n" + numbered(n, "    item%d\n") + "    ```\n", "li li > pre"},
		{"> - a\n>\n>   ~~~\n" + numbered(n, ">   item%d\n") + ">   ~~~\n", "blockquote li > pre"},
		{"- a\n\n  ```\n  " + numbered(n, "item%d ") + "\n  ```\n", "li > pre"},
		{"- a\n" + numbered(n, "  - item%d\n"), "li li"},
		{numbered(n, "```\nitem%d\n```\n"), "pre"},
		{"| a | b |\n|---|---|\n" + numbered(n, "| item%d | x |\n"), "td:first-child"},
	}
	var history []past
	for _, shape := range shapes {
		history = append(history, past{prompt: "long", events: chunks(shape.source+"\n\nThe **end**", 101)})
	}
	u := NewStandInUser(t)
	ids := remember(u, history...)
	u.Enable()
	p := openConsole(u, desktop)
	for i, shape := range shapes {
		p.openTask(ids[i]).until("document.querySelector(%s)", ".row[aria-current=true][href$='"+ids[i]+"']")
		p.seeIn(".prose p > strong", "end")
		got := evaluate[string](p, `[...document.querySelectorAll(%s)].flatMap((e) => e.textContent.match(/item\d+/g) ?? []).join(" ") + " "`, ".prose "+shape.selector)
		if got != numbered(n, "item%d ") {
			t.Errorf("%.30q: %d of %d items are in %s", shape.source, strings.Count(got, "item"), n, shape.selector)
		}
	}
}

func TestConsoleShowsOrdinaryTextAsOrdinary(t *testing.T) {
	const emoji = "⚠️ 👩‍💻 👍🏽 1️⃣ ❤️‍🔥 ✅\ufe0f 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
	const scripts = "می\u200cخواهم क्\u200dष"
	const writing = emoji + " " + scripts + " Ça\u00a0va\u202f? 全角\u3000空白"
	onBothSites(t, NewUser, nil, func(t *testing.T, s *site) {
		u := s.u
		item := "1. Run:\n\n   ```sh\n" + numbered(3000, "   # step%d\n") + "   ```\n\nThe end"
		long := s.remember(past{prompt: "first line\r\nnext line", events: chunks(item, 1000)})[0]
		p := s.open().openTask(long)
		p.see("next line", "The end")
		Want(t, "lines in the item's code block", evaluate[int](p, `[...document.querySelectorAll(".prose li > pre")].flatMap((pre) => pre.textContent.match(/step/g)).length`), 3000)
		Want(t, "marks for line ends from Windows", p.text(".unseen"), "")

		u.Write("dos.txt", "one\r\ntwo\r\n")
		u.Write("mixed.txt", "one\n")
		u.Commit()
		p.goTo("/new").press("Allow everything")
		p.fill(promptField, writing+"\n"+Bash("printf '"+emoji+scripts+"\\r\\n' | tee -a dos.txt mixed.txt")+
			says("See [a.go](src/a.go:42), [b.go](b.go), README.md and `"+emoji+"`."))
		p.press("Start task")
		p.done()
		p.seeIn(".prose", "See a.go (src/a.go:42), b.go, README.md and")
		p.press("Bash")
		p.seeIn(".call .output", scripts)
		Want(t, "links", p.count(".prose a"), 0)
		Want(t, "marks in writing, a command and its output", p.text(".unseen"), "")
		WantText(t, u.LastSent(), writing)
		Want(t, "the file", u.Read("dos.txt"), "one\r\ntwo\r\n"+emoji+scripts+"\r\n")
		p.press("Changes")
		p.seeIn(".changes", "2 files changed", "Lines end in CRLF")
		Want(t, "marks in diffs, of which one mixes its line ends", p.text(".changes .unseen"), "CR")
	})
}

func TestConsoleFollowsAnAnswerUntilTheReaderScrollsAway(t *testing.T) {
	t.Parallel()
	u := NewStandInUser(t)
	c := u.Enable()
	p := openConsole(u, phone).openTask(c.Create("@@say 100000 10 " + strings.Repeat("more words, ", 5)))
	const scroller = "document.querySelector('.scroller')"
	p.until(scroller + "?.scrollTop > 2000")
	evaluate[float64](p, scroller+".scrollTop -= 600")
	p.until("(({ scrollHeight, scrollTop, clientHeight }) => scrollHeight - scrollTop - clientHeight > 3000)(" + scroller + ")")
}

func TestConsoleLibrariesAreThePinnedOnes(t *testing.T) {
	t.Parallel()
	vendored := os.DirFS("../internal/server/console/static/lib")
	sandbox.Must(t, fs.WalkDir(vendored, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.Contains(name, "LICENSE") {
			return err
		}
		ours, _ := fs.ReadFile(vendored, name)
		theirs, err := os.ReadFile(filepath.Join(npmPackages, name))
		if string(ours) != string(theirs) {
			t.Errorf("%s differs from its package; see docs/console.md", name)
		}
		return err
	}))
}
