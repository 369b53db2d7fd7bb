package handlers

import (
	"context"
	"fmt"
	"slices"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/testdata/conformance/generated"
)

func (*Handlers) ReadStaticText(_ context.Context, _ generated.ReadStaticTextArgs) (toolserver.Contents, error) {
	return toolserver.Contents{Text: "This is the content of the static text resource."}, nil
}

func (*Handlers) ReadStaticBinary(_ context.Context, _ generated.ReadStaticBinaryArgs) (toolserver.Contents, error) {
	return toolserver.Contents{Blob: png}, nil
}

func (*Handlers) ReadWatched(_ context.Context, _ generated.ReadWatchedArgs) (toolserver.Contents, error) {
	return toolserver.Contents{Text: "Watched."}, nil
}

func (*Handlers) ReadData(_ context.Context, args generated.ReadDataArgs) (toolserver.Contents, error) {
	return toolserver.Contents{Text: fmt.Sprintf(`{"id":%q}`, args.ID)}, nil
}

func (*Handlers) TestSimplePrompt(_ context.Context, _ generated.TestSimplePromptArgs) (toolserver.Messages, error) {
	return toolserver.User(toolserver.Text("This is a simple prompt for testing.")), nil
}

func (*Handlers) TestPromptWithArguments(_ context.Context, args generated.TestPromptWithArgumentsArgs) (toolserver.Messages, error) {
	return toolserver.User(toolserver.Text(fmt.Sprintf("Prompt with arguments: arg1='%s', arg2='%s'", args.Arg1, args.Arg2))), nil
}

func (*Handlers) CompleteTestPromptWithArgumentsArg1(_ context.Context, args toolserver.Completion) ([]string, error) {
	return []string{args.Value + "is", args.Value + "k"}, nil
}

func (*Handlers) TestPromptWithEmbeddedResource(_ context.Context, args generated.TestPromptWithEmbeddedResourceArgs) (toolserver.Messages, error) {
	return toolserver.User(slices.Concat(embedded(args.ResourceURI), toolserver.Text("Please process the resource above."))), nil
}

func (*Handlers) TestPromptWithImage(_ context.Context, _ generated.TestPromptWithImageArgs) (toolserver.Messages, error) {
	return toolserver.User(slices.Concat(toolserver.Image(png, "image/png"), toolserver.Text("Please analyze the image above."))), nil
}

func (*Handlers) TestInputRequiredResultPrompt(ctx context.Context, _ generated.TestInputRequiredResultPromptArgs) (toolserver.Messages, error) {
	answer, err := generated.AskTestInputRequiredResultPromptUserContext(ctx, "What context should the prompt use?")
	return toolserver.User(toolserver.Text(answer.Context)), err
}
