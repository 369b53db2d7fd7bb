package toolserver

import (
	"context"
	"crypto/rand"
	"io"
	"mime"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// SSEHandler serves the HTTP+SSE transport of MCP 2024-11-05. Route both GET and POST to it, under any path.
// A session lasts as long as its GET, and only the caller who opened it may use it.
func (s *Server) SSEHandler() http.Handler {
	return s.admit(func(w http.ResponseWriter, r *http.Request) {
		switch r.Method {
		case http.MethodGet:
			s.serveSSESession(w, r)
		case http.MethodPost:
			s.serveSSEMessage(w, r)
		default:
			s.refuseMethod(w, r, "GET, POST")
		}
	})
}

func (s *Server) serveSSESession(w http.ResponseWriter, r *http.Request) {
	setStreamHeaders(w)
	conn := &sseConn{incoming: newIncoming(), owner: CallerOf(r.Context()).ID, out: newEventWriter(w), unanswered: map[jsonrpc.ID]func(){}}
	defer conn.out.close()
	defer conn.Close()
	if _, err := s.overHTTP().Connect(context.Background(), conn, nil); err != nil {
		s.fail(w, r, s.report(r.Context(), "opening a session", err))
		return
	}
	id := rand.Text()
	s.sseConns.Store(id, conn)
	defer s.sseConns.Delete(id)

	// The address is relative, since only the client knows what prefix a proxy has removed.
	if conn.send("endpoint", []byte("?sessionid="+id)) != nil {
		return
	}
	select {
	case <-conn.alive.Done():
	case <-r.Context().Done():
	case <-s.shutdownOf(r.Context()).Done():
		conn.awaitAnswers(r.Context())
	}
}

func (s *Server) serveSSEMessage(w http.ResponseWriter, r *http.Request) {
	message, release := s.readMessage(w, r)
	defer func() { release() }()
	if message == nil {
		return
	}
	found, _ := s.sseConns.Load(r.URL.Query().Get("sessionid"))
	conn, _ := found.(*sseConn)
	decoded, err := jsonrpc.DecodeMessage(message)
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); {
	case mediaType != "application/json":
		WriteError(w, http.StatusUnsupportedMediaType, ErrInvalidRequest, "the Content-Type must be application/json")
		return
	case conn == nil:
		s.fail(w, r, errNoSession)
		return
	case conn.owner != "" && conn.owner != CallerOf(r.Context()).ID:
		s.fail(w, r, errForeignSession)
		return
	case err != nil:
		s.fail(w, r, ErrInvalidRequest.Errorf("%w", err))
		return
	}

	// A call outlasts its POST, so its ticket and its memory are kept until it is answered.
	if req, ok := decoded.(*jsonrpc.Request); ok && req.IsCall() {
		ticket, releaseBody := s.file(&exchange{request: r, transport: OverSSE}), release
		req.Extra = &mcp.RequestExtra{Header: http.Header{ticketHeader: {ticket}}}
		release = func() { s.exchanges.Delete(ticket); releaseBody() }
		if err := conn.expectAnswer(req.ID, release); err != nil {
			s.fail(w, r, err)
			return
		}
		release = func() {}
	}
	if !conn.deliver(decoded) {
		s.fail(w, r, errNoSession)
		return
	}
	w.WriteHeader(http.StatusAccepted)
}

var errNoSession = ErrNotFound.Errorf("there is no such session; a GET opens one, and names the address for its messages")

// An sseConn is one session's transport. Unlike the SDK's, it knows who sent
// each message and what is unanswered, and it keeps a quiet stream alive.
type sseConn struct {
	*incoming
	owner string // "" for anyone
	out   *eventWriter

	mu         sync.Mutex
	unanswered map[jsonrpc.ID]func() // what to do once each call is answered; nil after Close
	lastAnswer time.Time
}

func (c *sseConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *sseConn) SupportsProtocolVersion(version string) bool {
	return version < firstStatelessVersion
}

func (c *sseConn) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if res, ok := message.(*jsonrpc.Response); ok {
		c.noteAnswer(res.ID) // before the client can see it and use the id again
	}
	if err != nil {
		return err
	}
	return c.send("message", data)
}

func (c *sseConn) send(event string, line []byte) error {
	return c.out.write(slices.Concat([]byte("event: "+event+"\ndata: "), line, []byte("\n\n")), true)
}

func (c *sseConn) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closeWith(io.EOF)
	for _, then := range c.unanswered {
		then()
	}
	c.unanswered = nil
	return nil
}

func (c *sseConn) expectAnswer(id jsonrpc.ID, then func()) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.unanswered == nil:
		return errNoSession
	case c.unanswered[id] != nil:
		return ErrInvalidRequest.Errorf("a request with this id is still in progress")
	}
	c.unanswered[id] = then
	return nil
}

func (c *sseConn) noteAnswer(id jsonrpc.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if then := c.unanswered[id]; then != nil {
		then()
		delete(c.unanswered, id)
	}
	c.lastAnswer = time.Now()
}

// awaitAnswers returns when the client has gone, or every call has been answered a moment ago:
// the Go SDK's client drops a message that the end of the stream follows at once.
func (c *sseConn) awaitAnswers(client context.Context) {
	for {
		c.mu.Lock()
		settled := len(c.unanswered) == 0 && time.Since(c.lastAnswer) >= streamGrace
		c.mu.Unlock()
		if settled {
			return
		}
		select {
		case <-time.After(streamGrace):
		case <-client.Done():
			return
		}
	}
}
