# yaml-language-server: $schema=gen/spec.schema.json
# The task API. Each operation becomes a REST route, an MCP tool, an OpenAPI entry and a client method.
# After an edit, run `go generate ./...`.
server:
  name: h2c-inbox
  version: 1.1.0
  closedInputs: true
  forgiving: true
  instructions: >-
    Hands tasks to Claude Code in one project directory. Call task_create, then task_output until the task
    has ended. While it is waiting, answer each pending request with task_permission.

errors:
  unauthorized: {status: 401, description: The key is missing or wrong.}
  forbidden: {status: 403, description: "The caller, its Host or its Origin may not do this."}
  not_found: {status: 404, description: "There is no such task, conversation, request or route."}
  invalid_request: {status: 400, description: The request is malformed or asks for something out of bounds.}
  conflict: {status: 409, description: "The idempotency key was used for another request, or the task or its worktree is in no state for this."}
  apply_conflict: {status: 409, description: "The work conflicts with the checkout, so nothing was applied. The message's first line names the files."}
  no_pending_request: {status: 409, description: The task is not waiting for this answer.}
  already_ended: {status: 409, description: The task ended before it could be cancelled or take a message.}
  no_diff: {status: 409, description: "The task has not ended, or its changes were not recorded."}
  queue_full: {status: 429, description: "10,000 tasks are queued, or 100 messages for one task."}
  too_many_attempts: {status: 429, description: Too many wrong keys came from this address.}
  stopping: {status: 503, description: The inbox is finishing its tasks and accepts no new ones.}
  node_unreachable: {status: 503, description: The node that has the task does not answer the hub.}
  storage: {status: 507, description: The disk is full or the database is damaged. Nothing was accepted.}

types:
  Status:
    type: string
    enum: [queued, running, waiting, done, failed]
    description: Only done and failed are final. A waiting task needs an answer.

  Failure:
    type: string
    enum: [cancelled, interrupted, expired, timeout, stalled, auth, rate_limit, api_error, budget, max_turns,
      session_not_found, worker_error, lost, no_output, check_failed, setup_failed, dependency_failed]
    description: Why a task failed. It is lost when its node stays silent or leaves the hub.

  Mode:
    type: string
    enum: [approve, approve_all, accept_edits, read_only, bypass]
    description: >-
      approve (default): you answer what Claude Code would ask a person. approve_all: every call.
      accept_edits: edits go through. read_only: it only reads. bypass: nearly all goes through.

  Isolation:
    type: string
    enum: [none, shared, worktree]
    description: >-
      none (default): it has the checkout to itself. shared: beside other shared tasks.
      worktree: in its own git worktree and branch.

  Behavior: {type: string, enum: [allow, deny], description: Whether the tool call may run.}

  Rules:
    type: array
    maxItems: 200
    items: {type: string}

  Attachments:
    type: array
    maxItems: 50
    description: Images, PDFs or any other files.
    items: {$ref: '#/types/Attachment'}

  Attachment:
    type: object
    properties:
      name: {type: string, description: "A file name, with no path."}
      data: {type: string, description: In base64.}
    required: [name, data]

  # Stored, and sent to nodes, as it is. A new option needs only an entry here and the code that acts on it.
  TaskOptions:
    type: object
    description: How a task is to be run.
    properties:
      title: {type: string, minLength: 1, description: Shown in lists.}
      permission_mode: {$ref: '#/types/Mode'}
      allow: {$ref: '#/types/Rules', description: "Claude Code permission rules for this task, such as Bash(go test *)."}
      deny: {$ref: '#/types/Rules', description: Rules for what it may not do.}
      plan: {type: boolean, description: Change nothing until a plan is approved.}
      isolation: {$ref: '#/types/Isolation'}
      branch: {type: string, minLength: 1, maxLength: 200, description: A new branch for the worktree.}
      base: {type: string, minLength: 1, maxLength: 200, description: The branch or tag where it starts. HEAD by default.}
      worktree_of: {type: string, minLength: 1, description: "Work in this task's worktree, once it has ended."}
      after: {type: array, maxItems: 100, items: {type: string}, description: Tasks that must be done first.}
      command: {type: string, minLength: 1, maxLength: 200, description: "A name from command_list, with prompt as its arguments."}
      instructions: {type: string, minLength: 1, maxLength: 100000, description: Added to the system prompt.}
      output_schema: {type: object, description: A JSON Schema for an object. The task's output will fit it.}
      check: {type: string, minLength: 1, maxLength: 10000, description: A shell command that must exit 0 at the end.}
      check_retries: {type: integer, minimum: 0, maximum: 20, description: How often Claude may try again. 2 by default.}
      cwd: {type: string, default: "", description: A directory in the project to work in.}
      project:
        type: string
        default: ""
        description: "On a hub with several, one from node_list. An inbox takes only its own name or path."
      label: {type: string, default: "", description: "On a hub, run it only on a node with this label."}
      node: {type: string, default: "", description: "On a hub, run it only on this node."}
      sessionId:
        type: string
        default: ""
        description: "Continue this conversation, where it began."
      model:
        type: string
        default: ""
        maxLength: 256
        pattern: '^([A-Za-z0-9][!-~]*)?$'
        description: A model's name or alias.
      effort: {$ref: '#/types/Effort'}
      max_turns: {type: integer, minimum: 1, maximum: 1000000, description: The most calls to the model.}
      max_budget_usd:
        type: number
        exclusiveMinimum: 0
        maximum: 1000000
        description: The most that it may cost.
      timeout_seconds:
        type: integer
        minimum: 1
        maximum: 31536000
        description: The longest that it may work.

  Usage:
    type: object
    description: What this task alone used.
    properties:
      total_cost_usd: {type: number, description: Its cost in US dollars.}
      input_tokens: {type: integer, description: "Tokens sent, apart from cached ones."}
      output_tokens: {type: integer, description: Tokens received.}
      cache_creation_input_tokens: {type: integer, description: Tokens written to the cache.}
      cache_read_input_tokens: {type: integer, description: Tokens read from the cache.}
    required: [total_cost_usd, input_tokens, output_tokens, cache_creation_input_tokens, cache_read_input_tokens]

  Changes:
    type: object
    description: What changed in the task's checkout while it ran. Needs git.
    properties:
      files:
        type: array
        description: "The first 1,000 changed files."
        items: {$ref: '#/types/FileChange'}
      files_changed: {type: integer, description: How many files changed.}
      additions: {type: integer, description: Lines added.}
      deletions: {type: integer, description: Lines removed.}
      shared:
        type: boolean
        description: Whether others may have edited meanwhile. Only a worktree rules that out.
    required: [files, files_changed, additions, deletions, shared]

  FileChange:
    type: object
    description: One changed file.
    properties:
      path: {type: string, description: Its path from the top of the repository.}
      change: {type: string, enum: [added, modified, deleted], description: What happened to it.}
      additions: {type: integer, description: Lines added.}
      deletions: {type: integer, description: Lines removed.}
      binary: {type: boolean, description: "Whether it is binary, and so has no line counts."}
    required: [path, change, additions, deletions, binary]

  Task:
    type: object
    description: A task. Listings leave out everything from result on.
    properties:
      id: {type: string, description: Its task_id.}
      status: {$ref: '#/types/Status'}
      title: {type: string, description: "Its title, or the start of its prompt."}
      submitted_by: {type: string, description: The name of the key that created it.}
      project: {type: string, minLength: 1, description: "On a hub, the project that it is for."}
      node: {type: string, minLength: 1, description: "On a hub, the node that has taken it."}
      permission_mode: {$ref: '#/types/Mode', description: "Its mode, as an answer may have changed it."}
      allow: {type: array, items: {type: string}, description: "Its allow rules, with those that answers have added."}
      planning: {type: boolean, description: "For a task with plan, whether that has yet to be approved."}
      isolation: {$ref: '#/types/Isolation'}
      cwd: {type: string, description: "Its directory, relative to the project."}
      branch: {type: string, minLength: 1, description: The branch of its worktree.}
      worktree: {$ref: '#/types/Worktree'}
      model: {type: string, minLength: 1, description: "The model that it asked for, if any."}
      effort: {$ref: '#/types/Effort'}
      retry_of: {type: string, minLength: 1, description: The failed task that it continues.}
      retried_by: {type: string, minLength: 1, description: The task that continues it.}
      sessionId: {type: string, minLength: 1, description: Pass it to task_create to continue the conversation.}
      created: {type: integer, description: "When it was accepted, in epoch milliseconds."}
      started: {type: integer, minimum: 1, description: When it started.}
      ended: {type: integer, minimum: 1, description: When it ended.}
      exitCode: {anyOf: [{type: integer}, {type: "null"}], description: "0 when done, 1 when failed, null until then."}
      usage:
        description: Null until the first call to the model has ended.
        oneOf: [{$ref: '#/types/Usage'}, {type: "null"}]
      failure: {$ref: '#/types/Failure'}
      denied_count: &denied_count {type: integer, minimum: 0, default: 0, description: How many tool calls were refused or expired.}
      check: {$ref: '#/types/Check'}
      resumes_at: {type: integer, minimum: 1, description: "While a usage limit or the daily budget holds it, when that ends."}
      queue_position: {type: integer, minimum: 1, description: "Its place in the queue, by arrival."}
      cancelling: {type: boolean, description: "True from a cancel until the task has stopped, which takes as long as its node is away."}
      blocked_by:
        type: array
        description: While queued, the tasks that it waits for.
        items: {type: string}
      blocked_reason: {type: string, minLength: 1, description: "While it is queued or held, what it waits for, in a sentence."}
      result:
        type: string
        description: "When done, Claude's final answer. When failed, why. Until then, the text so far."
      activity: {type: string, minLength: 1, description: "While it runs, what it is doing, in a line."}
      output: {type: object, description: "When done, the object that output_schema asked for."}
      partial: {type: string, description: "When failed, the text so far."}
      stderr: {type: string, minLength: 1, description: The end of what a worker that died wrote to stderr.}
      pending:
        type: array
        description: The requests that wait for an answer.
        items: {$ref: '#/types/PermissionRequest'}
      denied:
        type: array
        description: The tool calls that were refused.
        items: {$ref: '#/types/Decision'}
      approved:
        type: array
        description: The tool calls that a caller allowed.
        items: {$ref: '#/types/Decision'}
      changes: {$ref: '#/types/Changes'}
      late: {$ref: '#/types/Late'}
    required: [id, status, title, submitted_by, permission_mode, isolation, cwd, created, exitCode, usage]

  Worktree:
    type: object
    description: A task's git worktree, which its follow-ups share.
    properties:
      path: {type: string, description: "Its folder, on the machine that ran the task."}
      branch: {type: string, description: Its branch.}
      state: {$ref: '#/types/WorktreeState'}
    required: [path, branch, state]

  Effort:
    type: string
    enum: [low, medium, high, xhigh, max]
    description: How hard the model thinks.

  WorktreeState:
    type: string
    enum: [open, unchanged, committed, applied, discarded]
    description: What has been done with a worktree's work. unchanged means that its tasks made none. It is open again once a task changes it.

  Check:
    type: object
    description: The latest run of a task's check.
    properties:
      command: {type: string, description: The command.}
      exit_code: {type: integer, description: 0 means that it passed.}
      output: {type: string, description: The last 8 KB of what it printed. Listings leave it out.}
      attempts: {type: integer, description: How often it has run.}
    required: [command, exit_code, attempts]

  Caps:
    type: object
    description: What the owner of an inbox lets callers ask for.
    properties:
      permission_modes: {type: array, items: {$ref: '#/types/Mode'}, description: "The modes. Rules, and any check, need bypass among them."}
      models: {type: array, items: {type: string}, description: The models. Empty means any.}
      checks: {type: array, items: {type: string}, description: The checks that any caller may ask for.}
    required: [permission_modes, models, checks]

  Command:
    type: object
    description: A skill or custom command.
    properties:
      name: {type: string, description: Give it to task_create as command.}
      description: {type: string, description: What it does.}
      argument_hint: {type: string, minLength: 1, description: What it takes as prompt.}
    required: [name, description]

  Report:
    type: object
    description: What has happened since a time, and what needs a person.
    properties:
      since: {type: integer, description: "That time, in epoch milliseconds."}
      counts:
        type: object
        description: "By status, the tasks that have ended since then or have yet to end."
        additionalProperties: {type: integer}
      failures:
        type: object
        description: "The failed ones among them, by failure."
        additionalProperties: {type: integer}
      total_cost_usd: {type: number, description: What all of them cost.}
      paused: {type: string, minLength: 1, description: Why queued tasks are not being started.}
      needs_person:
        type: array
        description: "The first tasks that need one, the most urgent first."
        items: {$ref: '#/types/Attention'}
      needs_person_count: {type: integer, description: How many do.}
      finished:
        type: array
        description: The latest of the other tasks that are done.
        items: {$ref: '#/types/Task'}
    required: [since, counts, failures, total_cost_usd, needs_person, needs_person_count, finished]

  Attention:
    type: object
    description: A task that needs a person.
    properties:
      reason:
        type: string
        enum: [waiting, failed, denied, open_worktree]
        description: "It waits for an answer, has failed and not been retried, had calls refused, or has work to bring home."
      task: {$ref: '#/types/Task'}
    required: [reason, task]

  Late:
    type: object
    description: How a lost task really ended, as its node reported afterwards. Its changes and diff are the task's.
    properties:
      status: {$ref: '#/types/Status'}
      failure: {$ref: '#/types/Failure'}
      ended: {type: integer, description: "When, in epoch milliseconds."}
      usage: {$ref: '#/types/Usage'}
      result: {type: string, description: "When done, Claude's final answer. When failed, why."}
    required: [status, ended, result]

  Node:
    type: object
    description: An inbox that has joined a hub.
    properties:
      name: {type: string, description: Names it in task_create.}
      projects: {type: array, description: The projects whose tasks it takes., items: {type: string}}
      labels: {type: array, description: What task_create may ask for as label., items: {type: string}}
      online: {type: boolean, description: Whether the hub has heard from it in the last few seconds.}
      running: {type: integer, description: "How many tasks it runs, its own included."}
      slots: {type: integer, description: How many it may run at once.}
      paused: {type: string, minLength: 1, description: "Why it takes no tasks, or none for some models."}
      caps: {$ref: '#/types/Caps'}
      last_contact: {type: integer, description: "When the hub last heard from it, in epoch milliseconds."}
    required: [name, projects, labels, online, running, slots, last_contact]

  Overview:
    type: object
    description: The inbox as one caller sees it.
    properties:
      project: {type: string, description: The project's directory. Empty on a hub.}
      hub: {type: boolean, description: "Whether this is a hub, which has nodes."}
      caller: {type: string, description: The name of the caller's key.}
      scopes:
        type: array
        description: "What the caller may do: read, submit, approve."
        items: {type: string}
      counts:
        type: object
        description: How many tasks have each status.
        additionalProperties: {type: integer}
      paused: {type: string, minLength: 1, description: Why queued tasks are not being started.}
      caps: {$ref: '#/types/Caps', description: "An inbox's. On a hub, each node has its own."}
    required: [project, hub, caller, scopes, counts]

  Event:
    description: One entry of a task's log. Ignore types that you don't know.
    oneOf:
      - $ref: '#/types/Connected'
      - $ref: '#/types/Started'
      - $ref: '#/types/Session'
      - $ref: '#/types/Chunk'
      - $ref: '#/types/ToolUse'
      - $ref: '#/types/ToolProgress'
      - $ref: '#/types/ToolResult'
      - $ref: '#/types/PermissionRequest'
      - $ref: '#/types/Decision'
      - $ref: '#/types/Message'
      - $ref: '#/types/MessageTaken'
      - $ref: '#/types/ShellStarted'
      - $ref: '#/types/ShellEnded'
      - $ref: '#/types/Paused'
      - $ref: '#/types/Resumed'
      - $ref: '#/types/Retry'
      - $ref: '#/types/Notice'
      - $ref: '#/types/Done'
      - $ref: '#/types/Failed'

  Connected:
    type: object
    description: The first event of every stream. It has no id.
    properties:
      type: {const: connected}
      taskId: {type: string, description: The task.}
    required: [type, taskId]

  Started:
    type: object
    description: The task left the queue.
    properties:
      type: {const: started}
      branch: {type: string, minLength: 1, description: The branch of its worktree.}
      worktree: {type: string, minLength: 1, description: That worktree's folder.}
      allow: {type: array, items: {type: string}, description: The allow rules that the task brought.}
      deny: {type: array, items: {type: string}, description: Its deny rules.}
      caller: {type: string, minLength: 1, description: The name of the key that gave those rules.}
      attachments: &names {type: array, items: {type: string}, description: The names of the files that came with it.}
      time: &time {type: integer, description: "When, in epoch milliseconds."}
    required: [type, time]

  Session:
    type: object
    description: Claude Code took the prompt.
    properties:
      type: {const: session}
      sessionId: {type: string, description: The conversation.}
      model: {type: string, description: The model that answers.}
    required: [type, sessionId, model]

  Chunk:
    type: object
    description: The next few tokens of Claude's text.
    properties:
      type: {const: chunk}
      text: {type: string, description: The text.}
    required: [type, text]

  ToolUse:
    type: object
    description: Claude called a tool.
    properties:
      type: {const: tool_use}
      tool_use_id: &tool_use_id {type: string, description: Ties the events of one tool call together.}
      tool_name: &tool_name {type: string, description: The tool.}
      summary: &summary {type: string, description: "The command, path or query, shortened to a line."}
      input: {type: object, description: "The tool's input, unless it is over 16 KB."}
    required: [type, tool_use_id, tool_name, summary]

  ToolProgress:
    type: object
    description: A tool is still running.
    properties:
      type: {const: tool_progress}
      tool_use_id: *tool_use_id
      tool_name: *tool_name
      elapsed: {type: number, description: Seconds so far.}
    required: [type, tool_use_id, tool_name, elapsed]

  ToolResult:
    type: object
    description: A tool call ended.
    properties:
      type: {const: tool_result}
      tool_use_id: *tool_use_id
      output: {type: string, description: The first 16 KB of what Claude was told.}
      truncated: {type: boolean, description: Whether there was more.}
      is_error: {type: boolean, description: Whether the call failed or was refused.}
    required: [type, tool_use_id, output, truncated, is_error]

  PermissionRequest:
    type: object
    description: A tool call, a question (AskUserQuestion) or a plan (ExitPlanMode) that waits for an answer.
    properties:
      type: {const: permission_request}
      request_id: {type: string, description: Names it in task_permission.}
      task_id: {type: string, description: The task.}
      tool_use_id: *tool_use_id
      tool_name: *tool_name
      summary: *summary
      input: {type: object, description: "The tool's whole input. Left out only past max_chars, where task_text has it."}
      rules: {type: array, items: {type: string}, description: "Narrow rules that would allow it from now on, for always."}
      expires: {type: integer, description: "When it will be denied if nobody answers, in epoch milliseconds."}
    required: [type, request_id, task_id, tool_use_id, tool_name, summary, expires]

  Decision:
    type: object
    description: A tool call was allowed or refused.
    properties:
      type: {const: permission_decision}
      request_id: {type: string, minLength: 1, description: "The request that this settles, if one was made."}
      tool_use_id: *tool_use_id
      tool_name: *tool_name
      summary: *summary
      behavior: {$ref: '#/types/Behavior'}
      by:
        type: string
        enum: [caller, mode, settings, expiry, withdrawn]
        description: >-
          Who decided: a caller, the task's permission_mode, the owner's rules and hooks, approval_timeout,
          or nobody, because Claude Code withdrew the request. Then there is no behavior.
      caller: {type: string, minLength: 1, description: The name of the key that answered.}
      address: {type: string, minLength: 1, description: The IP address that the answer came from.}
      message: {type: string, minLength: 1, description: The note or reason that Claude was given.}
      updatedInput: {type: object, description: The input that the caller put in place of Claude's.}
      always: {type: array, items: {type: string}, description: The rules that the caller added for the rest of the task.}
      permission_mode: {$ref: '#/types/Mode', description: The mode that the caller chose for the rest of the task.}
      time: *time
    required: [type, tool_use_id, tool_name, summary, by, time]

  Message:
    type: object
    description: A caller sent the task a message.
    properties:
      type: {const: message}
      message_id: &message_id {type: string, description: Ties a message to the event that says it was taken.}
      text: {type: string, description: The message.}
      attachments: *names
      interrupt: {type: boolean, description: Whether it stops what Claude is doing.}
      caller: {type: string, description: The name of the key that sent it.}
      time: *time
    required: [type, message_id, text, interrupt, caller, time]

  MessageTaken:
    type: object
    description: Claude took a message.
    properties:
      type: {const: message_taken}
      message_id: *message_id
      time: *time
    required: [type, message_id, time]

  Purpose:
    type: string
    enum: [setup, check]
    description: Whether a command is the owner's worktree_setup or the task's check.

  ShellStarted:
    type: object
    description: h2c started a command for the task.
    properties:
      type: {const: shell_started}
      purpose: {$ref: '#/types/Purpose'}
      command: &command {type: string, description: The command.}
      time: *time
    required: [type, purpose, command, time]

  ShellEnded:
    type: object
    description: That command ended, or was stopped.
    properties:
      type: {const: shell_ended}
      purpose: {$ref: '#/types/Purpose'}
      command: *command
      exit_code: {type: integer, description: "Its exit code, or -1 if h2c stopped it."}
      output: {type: string, description: The last 8 KB of what it printed.}
      time: *time
    required: [type, purpose, command, exit_code, output, time]

  Paused:
    type: object
    description: The task met a usage limit, and waits with its clocks stopped.
    properties:
      type: {const: paused}
      reason: {type: string, description: What Claude Code said.}
      resumes_at: {type: integer, description: "When the limit resets, in epoch milliseconds."}
      seconds: {type: number, description: How much of timeout_seconds it has used.}
      turns: {type: integer, description: How much of max_turns it has used.}
      time: *time
    required: [type, reason, resumes_at, seconds, turns, time]

  Resumed:
    type: object
    description: The task goes on after a pause.
    properties:
      type: {const: resumed}
      time: *time
    required: [type, time]

  Retry:
    type: object
    description: A call to the model failed and will be tried again.
    properties:
      type: {const: api_retry}
      attempt: {type: integer, description: Counts from 1.}
      delay_ms: {type: integer, description: The wait before it.}
      cause: {type: string, description: "What Claude Code calls the failure, such as rate_limit."}
    required: [type, attempt, delay_ms, cause]

  Notice:
    type: object
    description: Something that h2c had to skip or could not record.
    properties:
      type: {const: notice}
      message: {type: string, description: What and why.}
    required: [type, message]

  Done:
    type: object
    description: The final event of a task that finished.
    properties:
      type: {const: done}
      exitCode: {type: integer, description: Always 0.}
      usage: {$ref: '#/types/Usage'}
      denied_count: *denied_count
      time: *time
    required: [type, exitCode, time]

  Failed:
    type: object
    description: The final event of a task that failed.
    properties:
      type: {const: error}
      reason: {type: string, description: "Why, in a sentence."}
      failure: {$ref: '#/types/Failure'}
      stderr: {type: string, minLength: 1, description: The end of what a worker that died wrote to stderr.}
      usage: {$ref: '#/types/Usage'}
      denied_count: *denied_count
      time: *time
    required: [type, reason, failure, time]

tools:
  - name: task_create
    title: Create a task
    description: >-
      Hand a prompt to Claude Code. Returns once the task is on disk; then call task_output.
    http: {method: POST, path: /v1/task/create, scope: submit}
    annotations: {readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true}
    inputSchema:
      allOf:
        - properties:
            prompt: {type: string, default: "", description: "What to do, as plain text."}
            attachments: {$ref: '#/types/Attachments'}
            skip_permissions: {type: boolean, default: false, description: The same as permission_mode bypass.}
            idempotency_key:
              type: string
              default: ""
              maxLength: 256
              description: Makes repeating the request harmless.
        - $ref: '#/types/TaskOptions'
    outputSchema:
      type: object
      properties:
        task_id: {type: string, description: Names the task in every other call.}
        status: {const: created}
        project: {type: string, description: "The project's directory, or on a hub its name."}
        next: &next {type: string, minLength: 1, description: What to call next.}
      required: [task_id, status, project]
    examples:
      - {prompt: Fix the failing test in parser_test.go.}
      - {prompt: Upgrade the linter., isolation: worktree, permission_mode: accept_edits, idempotency_key: lint-1}
      - {prompt: Fix the parser., isolation: worktree, branch: fix-parser, allow: [Edit, Bash(go test *)], check: go test ./...}

  - name: task_output
    title: Read a task
    description: >-
      Read a task's status, answer and pending requests, as soon as it ends or needs your answer.
    http: {method: GET, path: /v1/task/output, scope: read, defaults: {wait: 0, max_chars: 0}}
    annotations: &reads {readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: false}
    timeout: none # wait bounds it
    inputSchema:
      type: object
      properties:
        task_id: &task_id {type: string, minLength: 1, description: The task.}
        wait: {type: number, minimum: 0, maximum: 300, default: 50, description: The most seconds to wait.}
        max_chars: &max_chars
          type: integer
          minimum: 0
          default: 6000
          description: The most text to return. 0 means all.
      required: [task_id]
    outputSchema:
      type: object
      properties:
        retrieval_status: {type: string, enum: [pending, success], description: "success means ended, well or not."}
        task: {$ref: '#/types/Task'}
        next: *next
      required: [retrieval_status, task]
    examples:
      - {task_id: task_1, wait: 30}

  - name: task_get
    title: Look up a task
    description: A task as listings show it, without its text.
    http: {method: GET, path: /v1/task, scope: read, only: true}
    inputSchema:
      type: object
      properties:
        task_id: *task_id
      required: [task_id]
    outputSchema: {$ref: '#/types/Task'}

  - name: task_stream
    title: Follow a task
    description: >-
      A task's events, from the start or after Last-Event-ID. The stream closes after the final event.
    http:
      method: GET
      path: /v1/task/output/stream
      scope: read
      stream: true
      headers: {last_event_id: Last-Event-ID}
    inputSchema:
      type: object
      properties:
        task_id: *task_id
        last_event_id: {type: integer, minimum: 0, default: 0, description: The id of the last event that you have.}
        follow: {type: boolean, default: true, description: "With false, it closes after the events so far."}
      required: [task_id]
    outputSchema: {$ref: '#/types/Event'}

  - name: task_permission
    title: Answer a request
    description: >-
      Allow or deny a tool call that a task waits on, answer its question or approve its plan.
    http: {method: POST, path: /v1/task/permission, scope: approve}
    annotations: {readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true}
    inputSchema:
      type: object
      properties:
        task_id: *task_id
        behavior: {$ref: '#/types/Behavior'}
        request_id: {type: string, default: "", description: Which request. Always give it.}
        updatedInput: {type: object, description: "With allow, the tool's whole input, in place of Claude's."}
        answers:
          type: object
          description: "For AskUserQuestion: each answer, by its question's text."
          additionalProperties: {type: string}
        message: {type: string, default: "", description: "A note for Claude, such as the reason for a denial."}
        always: {$ref: '#/types/Rules', description: "With allow: rules for the rest of the task."}
        permission_mode: {$ref: '#/types/Mode', description: "With allow: the mode for the rest of the task."}
      required: [task_id, behavior]
    outputSchema:
      type: object
      properties:
        status: {const: responded}
        task_id: {type: string, description: The task.}
        next: *next
      required: [status, task_id]
    examples:
      - {task_id: task_1, behavior: allow}
      - {task_id: task_1, behavior: deny, request_id: req_1, message: Leave the lock file alone.}

  - name: task_preview
    title: Preview an edit
    description: >-
      What a pending Edit or Write would make of its file, as a unified diff. It has text from the file
      only if the task could read that without asking.
    http: {method: GET, path: /v1/task/preview, scope: approve, only: true}
    inputSchema:
      type: object
      properties:
        task_id: *task_id
        request_id: {type: string, minLength: 1, description: The request.}
      required: [task_id, request_id]
    outputSchema:
      type: object
      properties:
        patch: {type: string, description: The hunks. Empty if nothing would change.}
        creates: {type: boolean, description: Whether the file is new.}
        note: {type: string, minLength: 1, description: "Why the patch shows only the request's own text, if it does."}
      required: [patch, creates]

  - name: task_message
    title: Steer a task
    description: Tell Claude something in a task that has not ended.
    http: {method: POST, path: /v1/task/message, scope: submit}
    annotations: &acts {readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true}
    inputSchema:
      type: object
      properties:
        task_id: *task_id
        text: {type: string, minLength: 1, description: The message.}
        interrupt: {type: boolean, default: false, description: Stop what Claude is doing first.}
        attachments: {$ref: '#/types/Attachments'}
        idempotency_key: {type: string, default: "", description: The same message with this key is sent once.}
      required: [task_id, text]
    outputSchema:
      type: object
      properties:
        status: {const: accepted}
        task_id: {type: string, description: The task.}
        message_id: *message_id
        next: *next
      required: [status, task_id, message_id]
    examples:
      - {task_id: task_1, text: Leave the public API as it is., interrupt: true}

  - name: task_retry
    title: Retry a task
    description: Continue a failed task as a new one, and then those that depended on it.
    http: {method: POST, path: /v1/task/retry, scope: submit}
    annotations: *acts
    inputSchema:
      type: object
      properties:
        task_id: *task_id
      required: [task_id]
    outputSchema:
      type: object
      properties:
        task_id: {type: string, description: "The new task, or the one that an earlier retry made."}
        status: {const: created}
        dependents: {type: array, items: {type: string}, description: The new tasks that follow it.}
        next: *next
      required: [task_id, status, dependents]

  - name: task_worktree
    title: Bring a worktree's work home
    description: Commit a worktree's work on its branch, apply it to the checkout, or discard it.
    http: {method: POST, path: /v1/task/worktree, scope: approve}
    annotations: *acts
    timeout: 10m # the user's hooks may run
    inputSchema:
      type: object
      properties:
        task_id: *task_id
        action: {type: string, enum: [commit, apply, discard], description: What to do.}
        message: {type: string, default: "", description: The commit's message. The task's title by default.}
      required: [task_id, action]
    outputSchema:
      type: object
      properties:
        task_id: {type: string, description: The task.}
        worktree: {$ref: '#/types/Worktree'}
        commit: {type: string, minLength: 1, description: "The branch's newest commit, after commit, or after a discard that keeps a named branch."}
        files: {type: array, items: {type: string}, description: "The files that were committed or applied. Over MCP, the first 20."}
        left: {type: array, items: {type: string}, description: "What is still only in the worktree, such as ignored files. Over MCP, the first 20."}
        next: *next
      required: [task_id, worktree, files, left]

  - name: task_cancel
    title: Cancel a task
    description: Stop a task and its processes. What it has changed stays changed.
    http: {method: POST, path: /v1/task/cancel, scope: submit}
    annotations: {readOnlyHint: false, destructiveHint: true, idempotentHint: true, openWorldHint: false}
    inputSchema:
      type: object
      properties:
        task_id: *task_id
      required: [task_id]
    outputSchema:
      type: object
      properties:
        status: {const: cancelled}
        task_id: {type: string, description: The task.}
      required: [status, task_id]

  - name: task_list
    title: List tasks
    description: List or search tasks, newest first.
    http: {method: GET, path: /v1/tasks, scope: read, defaults: {limit: 50}}
    annotations: *reads
    inputSchema:
      type: object
      properties:
        status: {$ref: '#/types/Status'}
        search: {type: string, maxLength: 1000, description: "Words from the title, prompt or answer."}
        since: {type: integer, minimum: 0, description: "Created at or after this, in epoch milliseconds."}
        sessionId: {type: string, minLength: 1, description: Of this conversation.}
        project: {type: string, minLength: 1, description: "On a hub, of this project."}
        limit: {type: integer, minimum: 1, maximum: 1000, default: 10, description: The most tasks to return.}
        cursor: {type: string, default: "", description: The last next_cursor.}
    outputSchema:
      type: object
      properties:
        tasks:
          type: array
          description: One page.
          items: {$ref: '#/types/Task'}
        next_cursor: {anyOf: [{type: string}, {type: "null"}], description: Null on the last page.}
      required: [tasks, next_cursor]
    examples:
      - {status: waiting}

  - name: task_report
    title: Sum up the tasks
    description: What has finished, what it cost, and what needs a person.
    http: {method: GET, path: /v1/report, scope: read, defaults: {limit: 50}}
    annotations: *reads
    inputSchema:
      type: object
      properties:
        since: {type: integer, minimum: 0, description: In epoch milliseconds. 24 hours ago by default.}
        limit: {type: integer, minimum: 1, maximum: 1000, default: 5, description: The most tasks in each list.}
    outputSchema: {$ref: '#/types/Report'}

  - name: task_diff
    title: Read a task's changes
    description: What changed while a task ran, as a git patch.
    http: {method: GET, path: /v1/task/diff, scope: read, defaults: {max_chars: 0}}
    annotations: *reads
    inputSchema:
      type: object
      properties:
        task_id: *task_id
        whole: {type: boolean, description: All of its worktree's work since the base.}
        offset: &offset {type: integer, minimum: 0, default: 0, description: The last next_offset.}
        max_chars: *max_chars
      required: [task_id]
    outputSchema:
      type: object
      properties:
        patch: {type: string, description: Empty when nothing changed.}
        next_offset: &next_offset {type: integer, minimum: 1, description: Where the next page starts. Absent on the last.}
        next: *next
      required: [patch]

  - name: task_text
    title: Read long text
    description: Read what task_output cut short, a page at a time.
    http: {method: GET, path: /v1/task/text, scope: read, defaults: {max_chars: 0}}
    annotations: *reads
    inputSchema:
      type: object
      properties:
        task_id: *task_id
        part: {type: string, enum: [prompt, result, partial, input, late, output], description: Which text. input needs request_id.}
        request_id: {type: string, default: "", description: The request whose input to read.}
        offset: *offset
        max_chars: *max_chars
      required: [task_id, part]
    outputSchema:
      type: object
      properties:
        text: {type: string, description: One page.}
        next_offset: *next_offset
        next: *next
      required: [text]

  - name: command_list
    title: List commands
    description: List the project's skills and custom commands.
    http: {method: GET, path: /v1/commands, scope: read}
    annotations: *reads
    inputSchema:
      type: object
      properties:
        project: {type: string, default: "", description: "On a hub with several, one from node_list."}
        node: {type: string, default: "", description: "On a hub, the node to ask."}
    outputSchema:
      type: object
      properties:
        commands: {type: array, items: {$ref: '#/types/Command'}, description: By name.}
      required: [commands]

  - name: node_list
    title: List nodes
    description: List the machines that take tasks from this hub, with their projects and load. An inbox has none.
    http: {method: GET, path: /v1/nodes, scope: read}
    annotations: *reads
    inputSchema: {type: object, properties: {}}
    outputSchema:
      type: object
      properties:
        nodes:
          type: array
          description: By name.
          items: {$ref: '#/types/Node'}
      required: [nodes]

  - name: overview_stream
    title: Follow the inbox
    description: An overview now, and another whenever a task is created or changes its status, or a node changes.
    http: {method: GET, path: /v1/overview/stream, scope: read, stream: true}
    inputSchema: {type: object, properties: {}}
    outputSchema: {$ref: '#/types/Overview'}

  - name: sign_in_code
    title: Make a sign-in code
    description: >-
      A code that stands for a key in one request, within two minutes. The console takes it as /#code=CODE.
    http: {method: POST, path: /v1/session/code, scope: read, only: true}
    inputSchema:
      type: object
      properties:
        key: {type: string, default: "", description: "The key's name, if not the caller's. Only the owner may give one."}
    outputSchema:
      type: object
      properties:
        code: {type: string, description: Send it as a Bearer token.}
      required: [code]

  - name: sign_in
    title: Start a session
    description: >-
      A token that stands for the caller's key at this inbox for 30 days, or until it is ended or that key is rotated or revoked.
    http: {method: POST, path: /v1/session, scope: read, only: true}
    inputSchema: {type: object, properties: {}}
    outputSchema:
      type: object
      properties:
        token: {type: string, description: Send it as a Bearer token.}
      required: [token]

  - name: sign_out
    title: End a session
    description: End the session that this request is made with.
    http: {method: POST, path: /v1/session/end, scope: read, only: true}
    inputSchema:
      type: object
      properties:
        all: {type: boolean, default: false, description: End every session at this inbox. Only the owner may.}
    outputSchema:
      type: object
      properties:
        status: {const: ended}
      required: [status]

  - name: health
    title: Health
    description: Whether the inbox answers. Needs no key.
    http: {method: GET, path: /health, only: true}
    inputSchema: {type: object, properties: {}}
    outputSchema:
      type: object
      properties:
        status: {const: ok}
      required: [status]
