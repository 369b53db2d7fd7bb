package toolserver

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/h2c/h2c/gen/wire"
)

// A Client calls a server's REST routes. Generated clients wrap one.
// Its results keep the enum values and variants that only a newer server knows; see [wire.IgnoreUnknown].
type Client struct {
	BaseURL string
	HTTP    *http.Client // the default is http.DefaultClient
}

// Call calls a route that has a typed result.
func Call[A, R any](ctx context.Context, c Client, route *Route, args *A, in wire.Func[A], out wire.Func[R]) (result R, err error) {
	body, err := fetch(ctx, c, route, args, in)
	if err != nil {
		return result, err
	}
	if err := wire.IgnoreUnknown(wire.Unmarshal(body, &result, out)); err != nil {
		return result, fmt.Errorf("the answer from %s: %w", route.Path, err)
	}
	return result, nil
}

// CallOwnContent is like [Call]. REST carries no content, so the result's JSON stands in for it.
func CallOwnContent[A, R any](ctx context.Context, c Client, route *Route, args *A, in wire.Func[A], out wire.Func[R]) (R, Content, error) {
	result, err := Call(ctx, c, route, args, in, out)
	if err != nil {
		return result, nil, err
	}
	data, err := wire.MarshalKeeping(&result, out)
	return result, Text(string(data)), err
}

// CallContent calls a route whose tool has no output schema.
func CallContent[A any](ctx context.Context, c Client, route *Route, args *A, in wire.Func[A]) (Content, error) {
	body, err := fetch(ctx, c, route, args, in)
	if err != nil {
		return nil, err
	}
	var result mcp.CallToolResult
	err = json.Unmarshal(body, &result)
	return result.Content, err
}

// CallStream opens a stream. It can be read once, and stays open until that ends or ctx does.
// A broken connection ends it with an error, and the caller may open another.
func CallStream[A, R any](ctx context.Context, c Client, route *Route, args *A, in wire.Func[A], out wire.Func[R]) (Stream[R], error) {
	body, err := open(ctx, c, route, args, in)
	if err != nil {
		return nil, err
	}
	return func(yield func(Event[R], error) bool) {
		defer body.Close()
		for lines := bufio.NewReader(body); ; {
			id, data, err := readEvent(lines)
			if errors.Is(err, io.EOF) {
				return
			}
			event := Event[R]{ID: id}
			if err == nil {
				err, event.More = wire.IgnoreUnknown(wire.Unmarshal(data, &event.Data, out)), eventIsBuffered(lines)
			}
			if !yield(event, err) || err != nil {
				return
			}
		}
	}, nil
}

// NoRoute is what a client returns for an operation that is only on MCP.
func NoRoute(name string) error { return ErrNotFound.Errorf("%s has no REST route", name) }

func fetch[A any](ctx context.Context, c Client, route *Route, args *A, in wire.Func[A]) ([]byte, error) {
	body, err := open(ctx, c, route, args, in)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

// open sends a request and returns the body of a successful answer.
func open[A any](ctx context.Context, c Client, route *Route, args *A, in wire.Func[A]) (io.ReadCloser, error) {
	data, err := wire.Marshal(args, in)
	if err != nil {
		return nil, ErrInvalidRequest.Errorf("%w", err)
	}
	req, err := newRequest(ctx, c.BaseURL, route, data)
	if err != nil {
		return nil, err
	}
	res, err := cmp.Or(c.HTTP, http.DefaultClient).Do(req)
	if err != nil {
		return nil, err
	}
	if res.StatusCode == http.StatusOK {
		return res.Body, nil
	}
	defer res.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(res.Body, 64<<10)) // the status is enough to go on
	return nil, remoteError(res.Status, body)
}

func remoteError(status string, body []byte) error {
	if e := new(Error); json.Unmarshal(body, e) == nil && e.Code != "" {
		e.Message = cmp.Or(e.Message, string(e.Code))
		return e
	}
	return fmt.Errorf("the server answered %q: %.200q", status, bytes.TrimSpace(body))
}

// newRequest is the reverse of bindRequest.
func newRequest(ctx context.Context, baseURL string, route *Route, args []byte) (*http.Request, error) {
	members, err := wire.Members(args)
	if err != nil {
		return nil, err
	}
	segments := strings.Split(route.Path, "/")
	path, query, header := slices.Clone(segments), url.Values{}, http.Header{}
	members = slices.DeleteFunc(members, func(m wire.Member) bool {
		p := findParam(route.Params, m.Key)
		switch place := slices.Index(segments, "{"+m.Key+"}"); {
		case place >= 0:
			path[place] = escapeSegment(strings.Join(toText(p, m.Value), ","))
		case p.Header != "":
			header[http.CanonicalHeaderKey(p.Header)] = toText(p, m.Value)
		case route.Method == http.MethodGet:
			query[m.Key] = toText(p, m.Value)
		default:
			return false
		}
		return true
	})
	if place := slices.Index(path[1:], ""); place >= 0 && route.Path != "/" {
		return nil, ErrInvalidRequest.Errorf("%s is part of the path, so it cannot be empty", segments[place+1])
	}
	var body io.Reader
	if route.Method != http.MethodGet {
		body = bytes.NewReader(wire.JoinMembers(members))
		header.Set("Content-Type", "application/json")
	}
	req, err := http.NewRequestWithContext(ctx, route.Method, strings.TrimSuffix(baseURL, "/")+strings.Join(path, "/"), body)
	if err != nil {
		return nil, err
	}
	req.URL.RawQuery, req.Header = query.Encode(), header
	return req, nil
}

// escapeSegment escapes dots too, so that ".." cannot lead to another route.
func escapeSegment(text string) string { return strings.ReplaceAll(url.PathEscape(text), ".", "%2E") }

// readEvent returns the next event, or io.EOF if the stream ends between two.
func readEvent(lines *bufio.Reader) (id string, data []byte, err error) {
	failed := false
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) && (len(line) > 0 || data != nil || id != "") {
			err = io.ErrUnexpectedEOF
		}
		if err != nil {
			return "", nil, err
		}
		line = bytes.TrimRight(line, "\r\n")
		field, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch {
		case string(field) == "id":
			id = string(value)
		case string(field) == "event":
			failed = string(value) == "error"
		case string(field) == "data":
			data = append(append(data, value...), '\n')
		case len(line) == 0 && failed:
			return "", nil, remoteError("an error event", data)
		case len(line) == 0 && data != nil:
			return id, data, nil
		}
	}
}

func eventIsBuffered(lines *bufio.Reader) bool {
	buffered, _ := lines.Peek(lines.Buffered())
	_, rest, _ := bytes.Cut(buffered, []byte("data:"))
	return bytes.Contains(rest, []byte("\n\n"))
}
