package handlers

import (
	"context"
	"errors"
	"log/slog"
	"slices"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/testdata/conformance/generated"
)

func (*Handlers) TestSimpleText(_ context.Context, _ generated.TestSimpleTextArgs) (toolserver.Content, error) {
	return toolserver.Text("This is a simple text response for testing."), nil
}

func (*Handlers) TestImageContent(_ context.Context, _ generated.TestImageContentArgs) (toolserver.Content, error) {
	return toolserver.Image(png, "image/png"), nil
}

func (*Handlers) TestAudioContent(_ context.Context, _ generated.TestAudioContentArgs) (toolserver.Content, error) {
	return toolserver.Audio(wav, "audio/wav"), nil
}

func (*Handlers) TestEmbeddedResource(_ context.Context, _ generated.TestEmbeddedResourceArgs) (toolserver.Content, error) {
	return embedded("test://embedded-resource"), nil
}

func (*Handlers) TestMultipleContentTypes(_ context.Context, _ generated.TestMultipleContentTypesArgs) (toolserver.Content, error) {
	return slices.Concat(toolserver.Text("Multiple content types test:"), toolserver.Image(png, "image/png"), embedded("test://mixed")), nil
}

func (*Handlers) TestErrorHandling(_ context.Context, _ generated.TestErrorHandlingArgs) (toolserver.Content, error) {
	return nil, errors.New("This tool intentionally returns an error for testing")
}

func (*Handlers) TestToolWithProgress(ctx context.Context, _ generated.TestToolWithProgressArgs) (toolserver.Content, error) {
	for _, done := range []float64{0, 50, 100} {
		toolserver.Progress(ctx, done, 100, "")
	}
	return toolserver.Text("Done."), nil
}

func (*Handlers) TestToolWithLogging(ctx context.Context, _ generated.TestToolWithLoggingArgs) (toolserver.Content, error) {
	return logSteps(ctx), nil
}

func (*Handlers) TestLoggingTool(ctx context.Context, _ generated.TestLoggingToolArgs) (toolserver.Content, error) {
	return logSteps(ctx), nil
}

func (*Handlers) JSONSchema202012Tool(context.Context, generated.JSONSchema202012ToolArgs) (toolserver.Content, error) {
	return toolserver.Text("Accepted."), nil
}

func (*Handlers) TestCustomHeaders(_ context.Context, args generated.TestCustomHeadersArgs) (toolserver.Content, error) {
	return toolserver.Text(args.Region), nil
}

func embedded(uri string) toolserver.Content {
	return toolserver.Embed(uri, toolserver.Contents{Text: "Embedded resource content for testing.", MIMEType: "text/plain"})
}

func logSteps(ctx context.Context) toolserver.Content {
	for _, step := range []string{"Tool execution started", "Tool processing data", "Tool execution completed"} {
		toolserver.Log(ctx, slog.LevelInfo, step)
	}
	return toolserver.Text("Done.")
}
