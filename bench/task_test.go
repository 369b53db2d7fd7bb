package bench

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	api "github.com/h2c/h2c/generated/inbox"
	"github.com/h2c/h2c/internal/testkit/scripted/model"
)

// withRealClaude returns a user in a repository of so many files, whose model answers at once.
func withRealClaude(b *testing.B, files int) *user {
	u := newUser(b)
	delete(u.Env, "H2C_CLAUDE")
	u.Env["ANTHROPIC_BASE_URL"] = model.Start(b).URL
	u.repository(files)
	return u
}

// BenchmarkTask has the model say the number of earlier prompts.
func BenchmarkTask(b *testing.B) {
	u := withRealClaude(b, 200)
	in := u.enable()

	throughH2C := func(session string) (answer, sessionID string, took time.Duration) {
		var task api.Task
		took = timed(func() { task = in.run(api.TaskCreateArgs{Prompt: "@@turns", SessionID: session}) })
		return *task.Result, task.SessionID, took
	}
	conversation := func(first, followUp *series, ask func(session string) (string, string, time.Duration)) func() {
		return func() {
			time.Sleep(time.Second) // a spare that is still starting would slow either side down
			answer, session, took := ask("")
			u.expect(answer, "turns=0", 1)
			first.addTime(took)

			time.Sleep(time.Second)
			answer, _, took = ask(session)
			u.expect(answer, "turns=1", 1)
			followUp.addTime(took)
		}
	}

	cold := func(session string) (string, string, time.Duration) {
		if session == "" {
			return u.coldClaude(".", "@@turns")
		}
		return u.coldClaude(".", "@@turns", "--resume", session)
	}
	var first, followUp, fresh, resumed series
	interleave(11, conversation(&first, &followUp, throughH2C), conversation(&fresh, &resumed, cold))
	compare("Create to done", &first, "a cold `claude --print`", &fresh, timesLess(3))
	compare("A follow-up", &followUp, "a cold `claude --resume`", &resumed, timesLess(4))
}

// race times a task that reads one file, beside Claude Code in a directory with these flags.
func (in *inbox) race(work, peer string, goal float64, args api.TaskCreateArgs, dir string, flags ...string) {
	args.Prompt = `@@tool Read {"file_path": "src/0/7.txt"}`
	var ours, theirs series
	interleave(9, func() {
		time.Sleep(time.Second) // for the next spare
		ours.addTime(timed(func() { in.expect(*in.run(args).Result, "file 7", 1) }))
	}, func() {
		time.Sleep(time.Second)
		answer, _, took := in.coldClaude(dir, strings.Replace(args.Prompt, dir+"/", "", 1), flags...)
		in.expect(answer, "file 7", 1)
		theirs.addTime(took)
	})
	compare(work, &ours, peer, &theirs, timesLess(goal))
}

func BenchmarkTaskWithOptions(b *testing.B) {
	in := withRealClaude(b, 200).enable()
	const peer = "a cold `claude --print`, with those flags"
	in.race("A task that names a model, an effort and rules", peer, 2,
		api.TaskCreateArgs{Model: "sonnet", Effort: api.EffortLow, Allow: api.Rules{"Bash(go test *)"}, Deny: api.Rules{"WebFetch"}},
		".", "--model", "sonnet", "--effort", "low", "--allowedTools", "Bash(go test *)", "--disallowedTools", "WebFetch")
	in.race("A task with a `cwd`", "the same, started there", 2, api.TaskCreateArgs{Cwd: "src"}, "src")
}

func BenchmarkTaskInALargeRepository(b *testing.B) {
	in := withRealClaude(b, 20_000).enable()
	in.race("A task in a repository of 20,000 files", "a cold `claude --print`", 2, api.TaskCreateArgs{}, ".")
	in.race("A worktree task there", "`claude --print --worktree`", 1.2, api.TaskCreateArgs{Isolation: api.IsolationWorktree}, ".", "--worktree")
}

// BenchmarkOverhead is BenchmarkTask without Claude Code's share of the time.
func BenchmarkOverhead(b *testing.B) {
	u := newUser(b)
	u.repository(200)
	in := u.enable()
	var times series
	for range 21 {
		time.Sleep(100 * time.Millisecond) // for the next spare
		times.addTime(timed(func() { u.expect(*in.run(api.TaskCreateArgs{Prompt: "@@turns"}).Result, "turns=0", 1) }))
	}
	bound("Create to done, with an instant stand-in for Claude Code", &times, 15)
}

// coldClaude stops the clock when the answer is printed, before Claude Code has exited.
func (u *user) coldClaude(dir, prompt string, flags ...string) (answer, sessionID string, took time.Duration) {
	cmd := u.Command("claude", append([]string{"--print", "--output-format", "json", prompt}, flags...)...)
	cmd.Dir = u.Path(dir)
	var result struct {
		Result    string `json:"result"`
		SessionID string `json:"session_id"`
	}
	took = timed(func() { u.must(json.NewDecoder(u.start(cmd)).Decode(&result)) })
	u.must(cmd.Wait())
	return result.Result, result.SessionID, took
}
