package toolserver

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
)

// A Code is a kind of failure. It is an error itself, so that errors.Is(err, code) works.
type Code string

// The runtime's own codes.
const (
	ErrInvalidRequest   Code = "invalid_request"
	ErrUnauthorized     Code = "unauthorized"
	ErrForbidden        Code = "forbidden"
	ErrNotFound         Code = "not_found"
	ErrMethodNotAllowed Code = "method_not_allowed"
	ErrTooLarge         Code = "too_large"
	ErrInternal         Code = "internal"
	ErrUnavailable      Code = "unavailable"
	ErrTimeout          Code = "timeout"
)

// ErrNotImplemented is what a handler returns until it is written.
var ErrNotImplemented = errors.New("not implemented")

var statuses = map[Code]int{
	ErrInvalidRequest:   http.StatusBadRequest,
	ErrUnauthorized:     http.StatusUnauthorized,
	ErrForbidden:        http.StatusForbidden,
	ErrNotFound:         http.StatusNotFound,
	ErrMethodNotAllowed: http.StatusMethodNotAllowed,
	ErrTooLarge:         http.StatusRequestEntityTooLarge,
	ErrUnavailable:      http.StatusServiceUnavailable,
	ErrTimeout:          http.StatusGatewayTimeout,
}

// Status returns the HTTP status of one of the runtime's own codes, and 500 for any other.
func (c Code) Status() int { return cmp.Or(statuses[c], http.StatusInternalServerError) }

func (c Code) Error() string { return string(c) }

// Errorf returns an [*Error] with this code. It formats as fmt.Errorf does, %w included.
func (c Code) Errorf(format string, args ...any) error {
	cause := fmt.Errorf(format, args...)
	return &Error{Code: c, Message: cause.Error(), cause: cause}
}

// An Error is a failure that a caller can tell by its code.
type Error struct {
	Code    Code   `json:"error"`
	Message string `json:"message"`

	cause error
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the code, and whatever %w wrapped.
func (e *Error) Unwrap() []error {
	if e.cause == nil {
		return []error{e.Code}
	}
	return []error{e.Code, e.cause}
}

// CodeOf returns the outermost code in err's chain, or "".
func CodeOf(err error) Code {
	code, _ := errors.AsType[Code](err)
	return code
}

// WriteError answers an HTTP request as the REST routes do when they fail.
func WriteError(w http.ResponseWriter, status int, code Code, message string) {
	writeJSON(w, status, errorJSON(code, message))
}

func errorJSON(code Code, message string) []byte {
	data, _ := json.Marshal(Error{Code: code, Message: message}) // two strings
	return data
}

func errTooLarge() error {
	return ErrTooLarge.Errorf("the message is larger than %d MB", MaxMessage>>20)
}
