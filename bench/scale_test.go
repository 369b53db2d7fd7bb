package bench

import (
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"testing"

	api "github.com/h2c/h2c/generated/inbox"
)

// A trial is a user whose steps are timed.
type trial struct {
	*user
	steps []string
	times []series
}

// once times a step that changes something.
func (t *trial) once(step string, work func()) { t.measure(step, 1, work) }

// often times a step that can be repeated.
func (t *trial) often(step string, work func()) { t.measure(step, 3, work) }

func (t *trial) measure(step string, rounds int, work func()) {
	var times series
	for range rounds {
		times.addTime(timed(work))
	}
	t.steps, t.times = append(t.steps, step), append(t.times, times)
}

// grow takes the same steps on an input of this size, and on a tenth of it.
func grow(b *testing.B, size int, unit string, steps func(t *trial, size int)) {
	small, large := &trial{user: newUser(b)}, &trial{user: newUser(b)}
	steps(small, size/10)
	small.h2c("disable")
	steps(large, size)

	growths.add(fmt.Sprintf("**%d and %d %s**", size/10, size, unit), "", "", "")
	for i, step := range small.steps {
		before, after := &small.times[i], &large.times[i]
		growths.add(step, before.String(), after.String(), fmt.Sprintf("%.1fx", after.median()/before.median()))
	}
}

func BenchmarkScaleRepository(b *testing.B) {
	grow(b, 50_000, "files in the repository", func(t *trial, files int) {
		t.repository(files)
		in := t.enable()
		edit := func(name string, isolation api.Isolation) string {
			prompt := fmt.Sprintf(`@@tool Bash {"command":"echo more >> src/0/%s"}`, name)
			task := in.run(api.TaskCreateArgs{Prompt: prompt, Isolation: isolation, SkipPermissions: true})
			t.expect(encode(task.Changes), name, 1)
			return task.ID
		}
		t.often("A task that changes nothing", func() { in.run(api.TaskCreateArgs{Prompt: "hello"}) })
		t.often("A task that edits a file", func() { edit("0.txt", api.IsolationNone) })
		var id string
		t.once("The same in a worktree", func() { id = edit("1.txt", api.IsolationWorktree) })
		t.often("`h2c diff --whole`", func() { t.expect(t.h2c("diff", "--whole", id), "+more", 1) })
		t.once("`h2c commit`", func() { t.expect(t.h2c("commit", id), "src/0/1.txt", 1) })
		t.once("`h2c apply`", func() { t.expect(t.h2c("apply", id), "src/0/1.txt", 1) })
		t.once("`h2c prune`", func() { t.expect(t.h2c("prune", "--older-than", "0"), "1 worktree", 1) })
	})
}

func BenchmarkScaleText(b *testing.B) {
	grow(b, 100, "MB of text from a task", func(t *trial, megabytes int) {
		in := t.enable()
		piece, pieces := "<"+strings.Repeat("word ", 199)+"end>", megabytes*1000
		var id string
		t.once("Running it", func() {
			id = in.create(api.TaskCreateArgs{Prompt: fmt.Sprintf("@@say %d 0 %s", pieces, piece)})
			t.expect(in.text(id), "end>", pieces)
		})
		t.often("Polling for all of it", func() { t.expect(*in.done(id).Result, "end>", pieces) })
		t.often("Polling for its start", func() { t.expect(*in.glance(id, 0).Result, "end>", 10) })
		t.often("Replaying its stream", func() { t.expect(in.text(id), "end>", pieces) })
		t.once("Paging through its result", func() { t.expect(in.pages(id, api.TaskTextArgsPartResult), "end>", pieces) })
		t.once("Paging through its partial text", func() { t.expect(in.pages(id, api.TaskTextArgsPartPartial), "end>", pieces) })
		t.often("`h2c logs`", func() { t.expect(t.h2c("logs", id), "end>", pieces) })
	})
}

func BenchmarkScalePatch(b *testing.B) {
	grow(b, 50, "MB of patch", func(t *trial, megabytes int) {
		t.repository(1)
		in := t.enable()
		lines := megabytes * 10_000
		t.Write("~/large.txt", strings.Repeat(strings.Repeat("word ", 19)+"end\n", lines))
		var id string
		t.once("Running the task", func() {
			id = in.run(api.TaskCreateArgs{Prompt: `@@tool Bash {"command":"cp ~/large.txt ."}`, SkipPermissions: true}).ID
		})
		t.often("`h2c diff`", func() { t.expect(t.h2c("diff", id), "end\n", lines) })
	})
}

func BenchmarkScalePrompt(b *testing.B) {
	grow(b, 15_000, "KB of prompt", func(t *trial, kilobytes int) {
		in := t.enable()
		prompt := strings.Repeat("some text ", kilobytes*100)
		var id string
		t.once("Accepting it", func() { id = in.create(api.TaskCreateArgs{Prompt: prompt}) })
		in.done(id)
		t.often("Paging through it", func() { t.expect(in.pages(id, api.TaskTextArgsPartPrompt), prompt, 1) })
		t.often("`h2c tasks`", func() { t.expect(t.h2c("tasks"), id, 1) })
	})
}

func BenchmarkScaleQueue(b *testing.B) {
	grow(b, 10_000, "queued tasks", func(t *trial, tasks int) {
		in := t.enable()
		t.once("Creating them, 20 at a time", func() { t.rate(creates(in.address, in.key, 20, tasks)) })
		var ids []string
		t.often("Listing them all", func() { ids = in.list(tasks) })
		t.often("Polling the last", func() { t.expect(in.glance(ids[0], 0).BlockedReason, "has the checkout", 1) })
		t.once("Restarting", func() {
			t.h2c("disable")
			in = t.enable()
		})
		t.once("Cancelling them all, 20 at a time", func() {
			t.inParallel(20, tasks-1, func(i int) error { // the first was interrupted
				_, err := in.TaskCancel(b.Context(), api.TaskCancelArgs{TaskID: ids[i]})
				return err
			})
		})
		in.expectCount(api.StatusFailed, tasks)
	})
}

func BenchmarkScaleHistory(b *testing.B) {
	grow(b, 100_000, "finished tasks", func(t *trial, tasks int) {
		t.history(t.project(), tasks)
		t.often("`h2c status`, inbox stopped", func() { t.expectCount(api.StatusDone, tasks) })
		var in *inbox
		t.once("Starting", func() { in = t.enable() })
		t.often("`h2c status`", func() { t.expectCount(api.StatusDone, tasks) })
		t.often("`h2c tasks`", func() { t.expect(t.h2c("tasks"), "task_", 20) })
		t.once("Listing them all", func() { in.list(tasks) })
		t.once("The first search, which may wait for the index", func() { in.search("clock twice", 20) })
		t.often("A search", func() { in.search("build clock", 20) })
		t.often("A search that finds nothing", func() { in.search("build zebra", 0) })
		t.often("`h2c tasks --search`", func() { t.expect(t.h2c("tasks", "--search", "mend"), "task_", 20) })
		t.often("`h2c report`", func() { t.expect(t.h2c("report"), fmt.Sprint(tasks, " done"), 1) })
		t.once("`h2c prune`", func() { t.expect(t.h2c("prune", "--older-than", "0"), strconv.Itoa(tasks)+" tasks", 1) })
	})
}

func BenchmarkScaleApprovals(b *testing.B) {
	grow(b, 2000, "approvals in a task", func(t *trial, approvals int) {
		in := t.enable()
		id := in.create(api.TaskCreateArgs{Prompt: "@@tool" + strings.Repeat(` WebFetch {"url":"https://example.com"}`, approvals)})
		t.once("Polling for each, and answering it", func() {
			for range approvals {
				answer := api.TaskPermissionArgs{TaskID: id, RequestID: in.glance(id, 60).Pending[0].RequestID, Behavior: api.BehaviorAllow}
				_, err := in.TaskPermission(b.Context(), answer)
				t.must(err)
			}
		})
		t.often("Polling for all of them", func() { t.expect(encode(in.done(id).Approved), `"allow"`, approvals) })
	})
}

func BenchmarkScaleAttachment(b *testing.B) {
	grow(b, 10_000, "KB attached", func(t *trial, kilobytes int) {
		in := t.enable()
		log := strings.Repeat("some line\n", kilobytes*100)
		t.Write("~/server.log", log)
		args := api.TaskCreateArgs{Prompt: "@@seen server.log", Attachments: api.Attachments{{Name: "server.log", Data: base64.StdEncoding.EncodeToString([]byte(log))}}}
		t.often("A task with it", func() { t.expect(*in.run(args).Result, "server.log", 1) })
		t.often("`h2c run --attach`", func() { t.expect(t.h2c("run", "--attach", t.Path("~/server.log"), args.Prompt), "server.log", 1) })
	})
}

func BenchmarkScaleMessages(b *testing.B) {
	grow(b, 100, "messages to a task", func(t *trial, messages int) {
		in := t.enable()
		first := in.create(api.TaskCreateArgs{Prompt: "@@hang"})
		id := in.create(api.TaskCreateArgs{Prompt: "hello"})
		t.once("Sending them", func() {
			for i := range messages {
				_, err := in.TaskMessage(b.Context(), api.TaskMessageArgs{TaskID: id, Text: fmt.Sprint("note ", i)})
				t.must(err)
			}
		})
		in.cancel(first)
		t.once("Running it", func() { in.done(id) })
		t.expect(t.h2c("logs", "--json", id), `"message_taken"`, messages)
	})
}

func BenchmarkScaleChain(b *testing.B) {
	grow(b, 500, "tasks in a chain", func(t *trial, tasks int) {
		in := t.enable()
		t.Write("~/ready", "")
		ids := []string{in.create(api.TaskCreateArgs{Prompt: "@@hang"})}
		t.once("Creating them", func() {
			for len(ids) < tasks {
				ids = append(ids, in.create(api.TaskCreateArgs{Prompt: "hello", After: ids[len(ids)-1:], Check: "test -e ~/ready"}))
			}
		})
		t.once("Failing them all, by cancelling the first", func() {
			in.cancel(ids[0])
			t.expect(string(in.glance(ids[tasks-1], 60).Failure), "dependency_failed", 1)
		})
		t.once("Queueing them again, with `h2c retry`", func() { t.h2c("retry", ids[0]) })
		t.once("Running and checking them", func() { in.done(in.list(2 * tasks)[0]) })
	})
}

func BenchmarkScaleCheck(b *testing.B) {
	grow(b, 500, "MB of output from a check", func(t *trial, megabytes int) {
		in := t.enable()
		check := fmt.Sprintf("yes passed | head -c %d; echo; echo the end", megabytes*1_000_000)
		t.often("Running the task", func() {
			t.expect(*in.run(api.TaskCreateArgs{Prompt: "hello", Check: check}).Check.Output, "the end", 1)
		})
	})
}

func BenchmarkScaleSpec(b *testing.B) {
	grow(b, 5000, "tools", func(t *trial, tools int) {
		t.specify(tools)
		t.Run(program("gen"))
		t.often("`gen check`", func() { t.Run(program("gen"), "check") })
		t.often("`gen diff`", func() { t.Run(program("gen"), "diff", "generated/schema.json", "tools.yaml") })
	})
}
