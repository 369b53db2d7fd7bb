package inbox

import (
	"context"

	api "github.com/h2c/h2c/generated/inbox"
)

// Health answers, which is all that it is asked for.
func (h *Handlers) Health(context.Context, api.HealthArgs) (api.HealthResult, error) {
	return api.HealthResult{}, nil
}
