//go:build e2e

package e2e

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"

	api "github.com/h2c/h2c/generated/inbox"
	. "github.com/h2c/h2c/internal/testkit/harness"
	"github.com/h2c/h2c/internal/testkit/sandbox"
)

const promptField = ".new-task [name=prompt]"

func TestConsoleSendsWhatWasChosen(t *testing.T) {
	caps := []string{"--permission-modes", "approve,read_only,accept_edits", "--models", "haiku,sonnet", "--checks", "test -f README.md"}
	onBothSites(t, NewUser, caps, func(t *testing.T, s *site) {
		p := newBrowser(t, s.screen)
		link := s.signInBehind(p)
		keepsTheWholeDraft(t, s, p)
		offersWhatTheCapsAllow(t, s, p)
		sendsOnce(t, s, p, link)
		steersAndFollowsUp(t, s, p, link)
	})
}

// give pastes or drops a file, given as its bytes or its size.
func (p *tab) give(how, selector, name string, content any) {
	p.t.Helper()
	p.until("person.gives(%s, %s, %s, %s)", how, selector, name, content)
}

func keepsTheWholeDraft(t *testing.T, s *site, p *tab) {
	u := s.u
	u.Write("~/notes.txt", "attached words\n")
	p.press("New task")
	p.press("Read only")
	p.press("Worktree")
	p.fill(promptField, u.Writes("new.txt", "x"))
	p.do(chromedp.SetUploadFiles("[type=file]", []string{u.Path("~/notes.txt")}))
	p.see("notes.txt")
	p.give("paste", promptField, "huge.bin", 12<<20)
	p.see("“huge.bin” was not attached. The limit is 11 MB")
	p.give("drop", promptField, "large.bin", 2<<20)
	p.see("large.bin")
	p.goTo("/report").see("Nothing needs you")
	p.goTo("/new").see("large.bin")
	p.reload()
	p.press("Start task")
	p.see("“large.bin” was too large to keep")
	p.review("draft")
	p.press("Remove large.bin")
	p.press("Start task")

	task := s.Done(p.taskID(""))
	Want(t, "the task", []any{task.PermissionMode, task.Isolation}, []any{api.ModeReadOnly, api.IsolationWorktree})
	Want(t, "a file was written", u.Exists("new.txt"), false)
	WantText(t, u.LastSent(), "notes.txt")
	p.seeIn(".turn .attachments", "notes.txt")

	p.reply("Follow up", u.Writes("next.txt", "x"))
	next := s.Done(p.taskID(task.ID))
	Want(t, "the follow-up", []any{next.PermissionMode, next.Worktree.Path}, []any{api.ModeReadOnly, task.Worktree.Path})
	Want(t, "it wrote a file", u.Exists("next.txt"), false)
	p.see("2 turns")
	p.done()
	p.press("Changes")
	p.seeIn(".changes", "No task has changed a file in it.", "No changes")
	WantNoText(t, p.text("#app"), "Worktree open")
	p.review("unchanged")
}

func offersWhatTheCapsAllow(t *testing.T, s *site, p *tab) {
	u := s.u
	u.Write(".claude/commands/greet.md", "---\ndescription: Greets.\n---\nSay hello to $ARGUMENTS\n")
	p.goTo("/new").see("Accept edits")
	Want(t, "the prompt after a send", p.value(promptField), "")
	WantNoText(t, p.text("main"), "Allow everything", "Ask every time", "Effort")
	p.press("More options")
	Want(t, "models", p.text("[name=model]"), "Default\nhaiku\nsonnet")
	p.choose("[name=command]", "greet")
	p.choose("[name=model]", "sonnet")
	p.choose("[name=effort]", "low")
	p.choose("[name=check]", "test -f README.md")
	p.fill(promptField, "the neighbours")
	p.reload()
	p.see("Greets.")
	evaluate[bool](p, "(document.querySelector('.more').scrollIntoView(), true)") // for its picture
	p.review("options")
	p.press("Start task")
	first := p.done()
	p.seeIn(".shell-run", "test -f README.md", "Passed")
	askedAsChosen := func(words string) {
		t.Helper()
		sent := Decode[struct {
			Model  string
			Config struct{ Effort string } `json:"output_config"` // earlier turns' efforts are among the messages
		}](t, u.LastSent())
		WantText(t, u.LastSent(), words)
		WantText(t, sent.Model, "sonnet")
		Want(t, "the effort", sent.Config.Effort, "low")
	}
	askedAsChosen("Say hello to the neighbours")
	p.reply("Follow up", "And the postman")
	s.Done(p.taskID(first))
	askedAsChosen("And the postman")
	p.seeIn(".facts", "2 turns", "sonnet", "Low effort")

	p.goTo("/new").press("More options")
	p.press("Plan first")
	p.press("Accept edits")
	p.fill(promptField, u.Writes("early.txt", "x")+Tool("ExitPlanMode", Object{}))
	p.press("Start task")
	p.see("Go ahead with this plan?", "Planning")
	Want(t, "a file was written before the plan", u.Exists("early.txt"), false)
	s.Cancel(p.taskID(""))
}

func sendsOnce(t *testing.T, s *site, p *tab, link *flakyLink) {
	before := len(s.List("").Tasks)
	link.lose("/v1/task/create")
	p.goTo("/new").fill(promptField, "only once")
	p.press("Start task")
	p.see("did not answer")
	p.typeOn(promptField, " ")
	p.press("Start task")
	p.see("An earlier version of this has already arrived")
	p.fill(promptField, "only once")
	p.reload()

	release := link.delay(t, "/v1/task/create")
	p.press("Start task")
	p.typeOn(promptField, " typed meanwhile")
	release()
	first := p.taskID("")
	Want(t, "new tasks", len(s.List("").Tasks)-before, 1)
	p.goTo("/new")
	Want(t, "what was typed during the send", p.value(promptField), "typed meanwhile")

	link.lose("/v1/task/create")
	p.press("Start task")
	p.see("did not answer")
	p.fill(promptField, "another after all")
	p.press("Start task")
	p.see("Send again to start this one too")
	p.press("Start task")
	Want(t, "the title", s.Done(p.taskID(first)).Title, "another after all")
}

func steersAndFollowsUp(t *testing.T, s *site, p *tab, link *flakyLink) {
	const box = ".follow-up textarea"
	u := s.u
	id := s.Create(Bash("touch steered"))
	p.showTask(id).see("Run this command?")
	Want(t, "rules are offered, though the caps leave out bypass", p.count(".always"), 0)
	link.lose("/v1/task/message")
	p.fill(box, "mind the tabs")
	p.press("Send")
	p.see("did not answer", "Claude has yet to read this")
	p.reply("Steer", "mind the tabs")
	p.review("steer")
	p.press("Allow")
	p.done()
	Want(t, "messages that the model got", strings.Count(u.LastSent(), "mind the tabs"), 1)
	p.gone("main", "yet to read")

	p.choose(".follow-up select", "read_only")
	link.lose("/v1/task/create")
	p.fill(box, "@@hang")
	p.press("Send")
	p.see("did not answer", "2 turns")
	p.reload()
	p.reply("Follow up", "@@hang")
	next := p.taskID(id)
	Want(t, "the follow-up's mode", s.Speaking(next).PermissionMode, api.ModeReadOnly)

	p.press("Interrupt")
	p.reply("Steer", "@@say 1 0 change of course")
	p.done()
	p.seeIn(".prose", "change of course")
	p.seeIn(".message", "mind the tabs")
	Want(t, "turns and messages", []int{p.count(".turn"), p.count(".message")}, []int{2, 2})

	var photo bytes.Buffer
	sandbox.Must(t, png.Encode(&photo, image.NewGray(image.Rect(0, 0, 40, 30))))
	p.give("paste", box, "photo.png", photo.Bytes())
	p.seeIn(".follow-up", "photo.png")
	p.reply("Follow up", "What is this?")
	s.Done(p.taskID(next))
	WantText(t, u.LastSent(), base64.StdEncoding.EncodeToString(photo.Bytes()))
}
