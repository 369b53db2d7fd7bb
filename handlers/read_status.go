package handlers

import (
	"context"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/generated"
)

// ReadStatus is H2CStatus as a resource.
func (h *Handlers) ReadStatus(ctx context.Context, _ generated.ReadStatusArgs) (toolserver.Contents, error) {
	status, _, err := h.H2CStatus(ctx, generated.H2CStatusArgs{})
	if err != nil {
		return toolserver.Contents{}, err
	}
	text, err := status.MarshalJSON()
	return toolserver.Contents{Text: string(text)}, err
}
