// Package shapes holds the results of h2c's four tools as plain structs, from which the peers derive their schemas.
package shapes

// Status is the result of h2c_status.
type Status struct {
	Running     bool     `json:"running" jsonschema:"Whether the inbox is listening."`
	Project     string   `json:"project" jsonschema:"The directory that its tasks run in."`
	Version     string   `json:"version" jsonschema:"The version of h2c that runs it."`
	URL         string   `json:"url,omitempty" jsonschema:"Its address."`
	Port        int      `json:"port,omitempty" jsonschema:"Its TCP port."`
	PID         int      `json:"pid,omitempty" jsonschema:"Its process."`
	Access      string   `json:"access,omitempty" jsonschema:"Who can reach it, and how to widen that."`
	Lifetime    string   `json:"lifetime,omitempty" jsonschema:"When it will stop."`
	Fingerprint string   `json:"fingerprint,omitempty" jsonschema:"The SHA-256 fingerprint of its TLS certificate."`
	Login       string   `json:"login,omitempty" jsonschema:"The login that the latest task was billed to."`
	Paused      string   `json:"paused,omitempty" jsonschema:"Why queued tasks are not being started."`
	Tasks       Counts   `json:"tasks" jsonschema:"How many tasks are in each state."`
	LastClient  *Visit   `json:"last_client,omitempty" jsonschema:"The latest request that was let in."`
	Notes       []string `json:"notes,omitempty" jsonschema:"Anything that the user should know or do."`
}

// Counts is part of a Status.
type Counts struct {
	Queued  int `json:"queued" jsonschema:"Not started yet."`
	Running int `json:"running" jsonschema:"At work."`
	Waiting int `json:"waiting" jsonschema:"Waiting for an approval or an answer."`
	Done    int `json:"done" jsonschema:"Finished."`
	Failed  int `json:"failed" jsonschema:"Ended without finishing."`
}

// Visit is part of a Status.
type Visit struct {
	Address string `json:"address" jsonschema:"The client's IP address."`
	Time    string `json:"time" jsonschema:"When it came."`
}

// Enabled is the result of h2c_enable.
type Enabled struct {
	Inbox Status `json:"inbox" jsonschema:"The state of a project's inbox."`
	Key   string `json:"key" jsonschema:"What callers send as a Bearer token, or as the Basic password."`
}

// Disabled is the result of h2c_disable.
type Disabled struct {
	Status      string `json:"status" jsonschema:"The port is closed."`
	Project     string `json:"project" jsonschema:"The inbox's directory."`
	WasRunning  bool   `json:"was_running" jsonschema:"Whether there was an inbox to close."`
	Interrupted int    `json:"interrupted" jsonschema:"How many tasks were cut short."`
	Queued      int    `json:"queued" jsonschema:"How many tasks wait for the next start."`
}

// Bar is the result of h2c_status_bar.
type Bar struct {
	Enabled  bool     `json:"enabled" jsonschema:"Whether h2c is now in the status bar."`
	Settings string   `json:"settings" jsonschema:"The settings file that holds the status line."`
	Notes    []string `json:"notes,omitempty" jsonschema:"Anything that the user should know or do."`
}

// Settings is the file that every server names in its Bar. None of them touches it.
const Settings = "/home/user/.claude/settings.json"
