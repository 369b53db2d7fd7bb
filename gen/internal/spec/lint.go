package spec

import "github.com/h2c/h2c/gen/internal/doc"

// Lint holds the settings of gen lint, for the whole server or for one tool.
type Lint struct {
	doc.Source
	Ignore []string `json:"ignore" jsonschema_description:"The rules to switch off."`
	Budget int      `json:"budget" jsonschema:"minimum=1" jsonschema_description:"The most tokens that it may cost."`
}
