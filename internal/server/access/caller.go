// Package access decides who gets into an inbox, and what each caller may do.
package access

import (
	"context"

	"github.com/h2c/h2c/gen/toolserver"
	api "github.com/h2c/h2c/generated/inbox"
)

// The scopes that operations in inbox.yaml ask for.
const (
	Read    = "read"
	Submit  = "submit"
	Approve = "approve"
)

// Scopes returns them all.
func Scopes() []string { return []string{Read, Submit, Approve} }

// A Caller is whoever sent a request.
type Caller struct {
	toolserver.Caller // whose ID is not its Name, since two keys may have one name

	Name    string
	Address string
	OverMCP bool

	key     *Key   // that it proved to have, if any
	session string // with which it proved that, if any
	inTask  func() bool
}

type callerKey struct{}

// With returns a context whose caller is c.
func With(ctx context.Context, c Caller) context.Context {
	return context.WithValue(toolserver.WithCaller(ctx, c.Caller), callerKey{}, c)
}

// From returns the caller of a request. Outside a Guard that is nobody, who may do nothing.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// Authorize refuses a caller who lacks a scope.
func Authorize(ctx context.Context, scope string) error {
	if err := toolserver.Require(ctx, scope); err != nil {
		return err
	}
	if caller := From(ctx); scope == Approve && caller.inTask != nil && caller.inTask() {
		return api.ErrForbidden.Errorf("a task may not approve anything, whichever key it has")
	}
	return nil
}
