package worker

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/h2c/h2c/internal/testkit/scripted"
)

// useTools runs a message's calls in order, and neighbours that only read at once.
func (t *turn) useTools(blocks []scripted.Block) []scripted.Result {
	blocks = slices.DeleteFunc(slices.Clone(blocks), func(b scripted.Block) bool { return b.Type != "tool_use" })
	results := make([]scripted.Result, len(blocks))
	var readers sync.WaitGroup
	for i, block := range blocks {
		c := t.newCall(block)
		if c.readOnly() {
			readers.Go(func() { results[i] = t.use(c) })
			continue
		}
		readers.Wait()
		results[i] = t.use(c)
	}
	readers.Wait()
	return results
}

func (t *turn) newCall(block scripted.Block) call {
	c := call{id: block.ID, tool: block.Name}
	must(json.Unmarshal(block.Input, &c.input))
	if path := c.text("file_path"); path != "" && !filepath.IsAbs(path) {
		c.input["file_path"] = filepath.Join(t.dir, path)
	}
	return c
}

func (t *turn) use(c call) scripted.Result {
	result := scripted.Result{Text: t.permit(&c), IsError: true}
	if result.Text == "" {
		result.Text, result.IsError = t.execute(c)
	}
	block := object{"type": "tool_result", "tool_use_id": c.id, "content": result.Text}
	if result.IsError || c.tool == "Bash" {
		block["is_error"] = result.IsError
	}
	t.emitUser(block)
	return result
}

func (t *turn) execute(c call) (text string, failed bool) {
	switch c.tool {
	case "Write":
		return write(c.text("file_path"), c.text("content"))
	case "Read":
		return read(c.text("file_path"))
	case "Bash":
		return t.bash(c.text("command"))
	case "Sleep":
		seconds, _ := c.input["seconds"].(float64)
		time.Sleep(time.Duration(seconds) * time.Second)
		return "slept", false
	case "AskUserQuestion":
		return answers(c), false
	}
	return c.tool + " was allowed; the stand-in does not perform it.", false
}

func write(path, content string) (string, bool) {
	done := "The file " + path + " has been updated successfully."
	if _, err := os.Stat(path); err != nil {
		done = "File created successfully at: " + path
	}
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		return err.Error(), true
	}
	return done, false
}

func read(path string) (string, bool) {
	content, err := os.ReadFile(path)
	if errors.Is(err, os.ErrNotExist) {
		return "File does not exist.", true
	}
	if err != nil {
		return err.Error(), true
	}
	lines := strings.Split(string(content), "\n")
	for i, line := range lines {
		lines[i] = fmt.Sprintf("%d\t%s", i+1, line)
	}
	return strings.Join(lines, "\n"), false
}

func (t *turn) bash(command string) (string, bool) {
	t.shells.RLock()
	defer t.shells.RUnlock()
	// A file, because a pipe would wait for whatever the command leaves running.
	output, err := os.CreateTemp("", "bash")
	must(err)
	defer os.Remove(output.Name())
	defer output.Close()
	cmd := exec.CommandContext(t.ctx, "sh", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.dir, t.env, output, output
	inOwnSession(cmd)
	runErr := cmd.Run()
	written, err := os.ReadFile(output.Name())
	must(err)
	text := strings.TrimSpace(string(written))
	switch {
	case t.ctx.Err() != nil:
		return rejected, true
	case runErr != nil:
		return strings.TrimSpace(fmt.Sprintf("Exit code %d\n%s", cmd.ProcessState.ExitCode(), text)), true
	}
	return cmp.Or(text, "(Bash completed with no output)"), false
}

func answers(c call) string {
	given, _ := c.input["answers"].(object)
	var pairs []string
	for question, label := range given {
		pairs = append(pairs, fmt.Sprintf("%q=%q", question, label))
	}
	if pairs == nil {
		return "The user did not answer the questions."
	}
	slices.Sort(pairs)
	return "Your questions have been answered: " + strings.Join(pairs, ", ") + "."
}
