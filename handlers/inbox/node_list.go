package inbox

import (
	"context"

	api "github.com/h2c/h2c/generated/inbox"
)

// NodeList returns a hub's nodes.
func (h *Handlers) NodeList(context.Context, api.NodeListArgs) (result api.NodeListResult, _ error) {
	if h.Hub != nil {
		result.Nodes = h.Hub.Nodes()
	}
	return result, nil
}
