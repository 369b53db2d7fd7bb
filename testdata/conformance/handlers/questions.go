package handlers

import (
	"context"
	"errors"
	"fmt"

	"github.com/h2c/h2c/gen/toolserver"
	"github.com/h2c/h2c/testdata/conformance/generated"
)

// report tells the client what it answered.
func report[T any](answer T, err error) (toolserver.Content, error) {
	if err != nil {
		return nil, err
	}
	return toolserver.Text(fmt.Sprintf("Answered: %+v", answer)), nil
}

func (*Handlers) TestMissingCapability(_ context.Context, _ generated.TestMissingCapabilityArgs) (toolserver.Content, error) {
	return toolserver.Text("The client can sample."), nil
}

func (*Handlers) TestSampling(ctx context.Context, args generated.TestSamplingArgs) (toolserver.Content, error) {
	return report(toolserver.Sample(ctx, "answer", args.Prompt, 100))
}

func (*Handlers) TestElicitation(ctx context.Context, args generated.TestElicitationArgs) (toolserver.Content, error) {
	return report(generated.AskTestElicitationUser(ctx, args.Message))
}

func (*Handlers) TestElicitationSep1034Defaults(ctx context.Context, _ generated.TestElicitationSep1034DefaultsArgs) (toolserver.Content, error) {
	return report(generated.AskTestElicitationSep1034DefaultsProfile(ctx, "Check your profile."))
}

func (*Handlers) TestElicitationSep1330Enums(ctx context.Context, _ generated.TestElicitationSep1330EnumsArgs) (toolserver.Content, error) {
	return report(generated.AskTestElicitationSep1330EnumsChoices(ctx, "Choose."))
}

func (*Handlers) TestStreamingElicitation(ctx context.Context, _ generated.TestStreamingElicitationArgs) (toolserver.Content, error) {
	return report(generated.AskTestStreamingElicitationUserName(ctx, "What is your name?"))
}

func (*Handlers) TestInputRequiredResultElicitation(ctx context.Context, _ generated.TestInputRequiredResultElicitationArgs) (toolserver.Content, error) {
	return report(generated.AskTestInputRequiredResultElicitationUserName(ctx, "What is your name?"))
}

func (*Handlers) TestInputRequiredResultTamperedState(ctx context.Context, _ generated.TestInputRequiredResultTamperedStateArgs) (toolserver.Content, error) {
	return report(generated.AskTestInputRequiredResultTamperedStateConfirm(ctx, "Please confirm"))
}

func (*Handlers) TestInputRequiredResultSampling(ctx context.Context, _ generated.TestInputRequiredResultSamplingArgs) (toolserver.Content, error) {
	return report(toolserver.Sample(ctx, "capital_question", "What is the capital of France?", 100))
}

func (*Handlers) TestInputRequiredResultListRoots(ctx context.Context, _ generated.TestInputRequiredResultListRootsArgs) (toolserver.Content, error) {
	return report(toolserver.Roots(ctx))
}

func (*Handlers) TestInputRequiredResultRequestState(ctx context.Context, _ generated.TestInputRequiredResultRequestStateArgs) (toolserver.Content, error) {
	_, err := generated.AskTestInputRequiredResultRequestStateConfirm(ctx, "Please confirm")
	return report("state-ok", err)
}

func (*Handlers) TestInputRequiredResultMultipleInputs(ctx context.Context, _ generated.TestInputRequiredResultMultipleInputsArgs) (toolserver.Content, error) {
	name, nameErr := generated.AskTestInputRequiredResultMultipleInputsUserName(ctx, "What is your name?")
	greeting, greetingErr := toolserver.Sample(ctx, "greeting", "Generate a greeting", 50)
	roots, rootsErr := toolserver.Roots(ctx)
	return report([]any{name, greeting, roots}, errors.Join(nameErr, greetingErr, rootsErr))
}

func (*Handlers) TestInputRequiredResultCapabilities(ctx context.Context, _ generated.TestInputRequiredResultCapabilitiesArgs) (toolserver.Content, error) {
	name, err := generated.AskTestInputRequiredResultCapabilitiesUserName(ctx, "What is your name?")
	if errors.Is(err, toolserver.ErrCannotAsk) {
		return report(toolserver.Sample(ctx, "name", "Make up a name.", 10))
	}
	return report(name, err)
}

func (*Handlers) TestInputRequiredResultMultiRound(ctx context.Context, _ generated.TestInputRequiredResultMultiRoundArgs) (toolserver.Content, error) {
	name, err := generated.AskTestInputRequiredResultMultiRoundStep1(ctx, "Step 1: What is your name?")
	if err != nil {
		return nil, err
	}
	color, err := generated.AskTestInputRequiredResultMultiRoundStep2(ctx, "Step 2: What is your favorite color?")
	return report([]any{name, color}, err)
}
