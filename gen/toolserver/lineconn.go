package toolserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/h2c/h2c/gen/wire"
)

// A lineConn is MCP's stdio transport. Unlike the SDK's, it answers a bad line
// and goes on, and at the end of input it waits for the replies that are owed.
type lineConn struct {
	*incoming

	batches bool // the protocol version allows them; only the reader uses it

	// Writing has its own lock, so that reading goes on while a client sends all before it reads anything.
	writing sync.Mutex
	out     io.Writer

	mu         sync.Mutex
	unsent     int // replies that are no longer owed, but not yet written
	open       map[jsonrpc.ID]*openRequest
	asked      map[jsonrpc.ID]bool // our requests that the client has yet to answer
	inputEnded bool
	answered   chan struct{} // wakes the reader when a request is answered
}

// An openRequest is a request that has not been answered.
type openRequest struct {
	id        []byte // as the client wrote it
	method    string
	batch     *batch // may be nil
	cancelled bool
}

func newLineConn(in io.Reader, out io.Writer) *lineConn {
	c := &lineConn{
		incoming: newIncoming(),
		answered: make(chan struct{}, 1),
		out:      out,
		open:     map[jsonrpc.ID]*openRequest{},
		asked:    map[jsonrpc.ID]bool{},
	}
	go c.readLines(bufio.NewReader(in))
	return c
}

func (c *lineConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *lineConn) Close() error {
	c.closeWith(io.EOF)
	return nil
}

func (c *lineConn) readLines(in *bufio.Reader) {
	for {
		line, fits, err := readLine(in)
		line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
		switch {
		case !fits:
			c.refuse(nil, invalidRequestReply(nil, errTooLarge().Error()))
		case bytes.HasPrefix(line, []byte("[")):
			c.acceptBatch(line)
		case len(line) > 0:
			c.accept(line, nil)
		}
		if err != nil {
			c.settle()
			c.closeWith(err)
			return
		}
	}
}

// readLine reads to the end of the line, but keeps none of one that is too long.
func readLine(in *bufio.Reader) (line []byte, fits bool, err error) {
	for fits = true; ; {
		chunk, err := in.ReadSlice('\n')
		if fits {
			line = append(line, chunk...)
		}
		if len(line) > MaxMessage+len("\r\n") {
			line, fits = nil, false
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, fits && len(bytes.TrimRight(line, "\r\n")) <= MaxMessage, err
		}
	}
}

func (c *lineConn) acceptBatch(line []byte) {
	var messages []json.RawMessage
	err := wire.Unmarshal(line, &messages, func(c *wire.Codec, v *[]json.RawMessage) { wire.List(c, v, wire.Raw) })
	switch {
	case err != nil:
		c.refuse(nil, parseErrorReply(line, err))
	case !c.batches:
		c.refuse(nil, invalidRequestReply(nil, "batches need a session on protocol version "+lastBatchVersion))
	case len(messages) == 0:
		c.refuse(nil, invalidRequestReply(nil, "the batch is empty"))
	default:
		b := new(batch)
		b.expect() // so that it is not complete before its last message is accepted
		for _, message := range messages {
			c.accept(message, b)
		}
		_ = c.writeLine(b.add(nil)) // as in refuse
	}
}

func (c *lineConn) accept(message []byte, b *batch) {
	e, err := openEnvelope(message)
	if _, malformed := errors.AsType[*wire.SyntaxError](err); malformed {
		c.refuse(b, parseErrorReply(message, err))
		return
	}
	if e.isResponse() {
		c.acceptResponse(message)
		return
	}
	var req *jsonrpc.Request
	if err == nil {
		req, err = e.request()
	}
	if err == nil {
		if failure := unknownVersion(req); failure != nil {
			c.refuse(b, errorReply(e.id, failure))
			return
		}
		err = c.note(req, e.id, b)
	}
	if err != nil {
		c.refuse(b, invalidRequestReply(e.id, err.Error()))
		return
	}
	c.deliver(req)
	if req.Method == "initialize" && req.IsCall() { // so that no refusal of a later line overtakes its reply
		c.await(func() bool { return c.open[req.ID] == nil })
	}
}

// await blocks until every reply so far is written and done, called under the lock, holds; or until the connection closes.
func (c *lineConn) await(done func() bool) {
	for {
		c.mu.Lock()
		ready := done() && c.unsent == 0
		c.mu.Unlock()
		if ready {
			return
		}
		select {
		case <-c.answered:
		case <-c.alive.Done():
			return
		}
	}
}

// acceptResponse drops a malformed one: JSON-RPC never answers a response.
func (c *lineConn) acceptResponse(message []byte) {
	decoded, _ := jsonrpc.DecodeMessage(message)
	if res, ok := decoded.(*jsonrpc.Response); ok {
		c.mu.Lock()
		delete(c.asked, res.ID)
		c.mu.Unlock()
		c.deliver(res)
	}
}

// note records what a request means for the connection.
func (c *lineConn) note(req *jsonrpc.Request, id []byte, b *batch) error {
	var params struct {
		ProtocolVersion string
		RequestID       json.RawMessage
	}
	if req.Method == "initialize" || req.Method == "notifications/cancelled" {
		_ = json.Unmarshal(req.Params, &params) // the SDK refuses bad ones
		c.batches = c.batches || params.ProtocolVersion == lastBatchVersion
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if params.RequestID != nil && c.open[parseID(params.RequestID)] != nil {
		c.open[parseID(params.RequestID)].cancelled = true
	}
	if !req.IsCall() {
		return nil
	}
	if c.open[req.ID] != nil {
		return errors.New("a request with this id is still in progress")
	}
	c.open[req.ID] = &openRequest{id: id, method: req.Method, batch: b}
	b.expect()
	return nil
}

func (c *lineConn) refuse(b *batch, reply []byte) {
	b.expect()
	_ = c.writeLine(b.add(reply)) // a failure closes the connection
}

// settle waits, once input has ended, until no reply is owed.
func (c *lineConn) settle() {
	c.mu.Lock()
	c.inputEnded = true
	for id := range c.asked {
		go c.abandon(id)
	}
	var listening []jsonrpc.ID
	for id, open := range c.open {
		if open.method == "subscriptions/listen" { // lasts as long as the connection
			open.cancelled, listening = true, append(listening, id)
		}
	}
	c.mu.Unlock()
	for _, id := range listening {
		_ = c.writeResponse(&jsonrpc.Response{ID: id}) // its batch may be waiting for it; as in refuse
	}
	c.await(func() bool { return len(c.open) == 0 })
}

// abandon fails a request of ours that the client can no longer answer.
func (c *lineConn) abandon(id jsonrpc.ID) {
	c.deliver(&jsonrpc.Response{ID: id, Error: errors.New("the client closed its end")})
}

func (c *lineConn) Write(_ context.Context, message jsonrpc.Message) error {
	if res, ok := message.(*jsonrpc.Response); ok {
		return c.writeResponse(res)
	}
	if req := message.(*jsonrpc.Request); req.IsCall() {
		c.mu.Lock()
		c.asked[req.ID] = true
		if c.inputEnded {
			go c.abandon(req.ID)
		}
		c.mu.Unlock()
	}
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return c.writeLine(line)
}

func (c *lineConn) writeResponse(res *jsonrpc.Response) error {
	c.mu.Lock()
	open := c.open[res.ID]
	delete(c.open, res.ID) // before the client can see the reply and use the id again
	c.unsent++
	c.mu.Unlock()
	defer c.sent()
	switch {
	case open == nil:
		return nil
	case open.cancelled: // MCP wants no reply
		return c.writeLine(open.batch.add(nil))
	case res.Error != nil:
		return c.writeLine(open.batch.add(errorReply(open.id, wireError(open.method, res.Error))))
	default:
		return c.writeLine(open.batch.add(resultReply(open.id, res.Result)))
	}
}

func (c *lineConn) sent() {
	c.mu.Lock()
	c.unsent--
	c.mu.Unlock()
	select {
	case c.answered <- struct{}{}:
	default:
	}
}

// writeLine writes nothing for a nil line.
func (c *lineConn) writeLine(line []byte) error {
	if line == nil {
		return nil
	}
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(append(line, '\n'))
	if err != nil {
		c.closeWith(err)
	}
	return err
}
