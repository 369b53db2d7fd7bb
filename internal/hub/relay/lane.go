package relay

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/h2c/h2c/internal/backoff"
)

const (
	// PieceSize keeps every NATS message well within a server's default limit of 1 MB.
	PieceSize = 256 << 10
	// MaxItem is the most bytes that one event or one text of a Report may have.
	MaxItem = 24 << 20
	// maxMessage has room for a few such items, encoded.
	maxMessage = 4 * MaxItem
	// backlog is how many pieces may wait for one reader. Past that their sender waits, and nobody else.
	backlog = 64
)

// Send returns once JetStream has all of a message. It waits while the reader is far behind.
func (l *Line) Send(ctx context.Context, lane Lane, message any) error {
	text, err := json.Marshal(message)
	if err != nil {
		return err
	}
	select {
	case l.sending <- struct{}{}:
		defer func() { <-l.sending }()
	case <-ctx.Done():
		return ctx.Err()
	}

	subject := lane.Subject(l.Hub, l.ID)
	for _, piece := range split(text) {
		if err := l.publish(ctx, subject, l.seal(piece, subject)); err != nil {
			return err
		}
	}
	return nil
}

// publish waits for room in the stream.
func (l *Line) publish(ctx context.Context, subject string, data []byte) error {
	for delay := (backoff.Delay{First: time.Millisecond, Longest: time.Second}); ; {
		attempt, cancel := context.WithTimeout(ctx, Patience)
		_, err := l.js.Publish(attempt, subject, data)
		cancel()
		if !hasCode(err, codeStoreFailed) || delay.Wait(ctx) != nil {
			return err
		}
	}
}

// Receive handles a lane's messages in turn, until ctx ends or something fails.
// It drops what it cannot read. A message that handle fails on comes again.
func Receive[T any](ctx context.Context, l *Line, lane Lane, handle func(T) error) error {
	consumer, err := l.js.Consumer(ctx, lane.Stream(l.Hub), l.ID)
	if err != nil {
		return err
	}
	pieces, err := consumer.Messages(jetstream.PullMaxMessages(backlog/4), jetstream.WithMessagesErrOnMissingHeartbeat(true))
	if err != nil {
		return err
	}
	defer pieces.Stop()
	defer context.AfterFunc(ctx, pieces.Stop)()
	// The server that comes back may not have the consumer, and would not say so.
	broken := l.js.Conn().StatusChanged(nats.RECONNECTING)
	defer l.js.Conn().RemoveStatusListener(broken)
	go func() {
		<-broken
		pieces.Stop()
	}()

	var parts assembly
	for {
		next, err := pieces.Next()
		if err != nil {
			return err
		}
		var message T
		opened, _ := l.open(next.Data(), lane.Subject(l.Hub, l.ID))
		if whole := parts.add(opened); whole != nil && json.Unmarshal(whole, &message) == nil {
			if err := handle(message); err != nil {
				return err
			}
		}
		if err := next.Ack(); err != nil {
			return err
		}
	}
}

// A header opens each piece, which is one NATS message's share of one of ours.
type header struct {
	Message      uint64
	Index, Count uint32
}

func split(text []byte) (pieces [][]byte) {
	h := header{Message: rand.Uint64(), Count: uint32((len(text) + PieceSize - 1) / PieceSize)}
	for body := range slices.Chunk(text, PieceSize) {
		piece, _ := binary.Append(nil, binary.BigEndian, h)
		pieces = append(pieces, append(piece, body...))
		h.Index++
	}
	return pieces
}

// An assembly puts pieces together. A message with a piece missing never comes out.
type assembly struct {
	next header
	text []byte
}

// add takes a piece, and returns the message that it completes, if any.
func (a *assembly) add(piece []byte) (whole []byte) {
	var h header
	size, err := binary.Decode(piece, binary.BigEndian, &h)
	switch {
	case err != nil || h.Count == 0 || h.Count > maxMessage/PieceSize:
		return nil
	case h.Count == 1:
		return piece[size:]
	case h.Index == 0 && h.Message != a.next.Message:
		*a = assembly{next: h}
	case h != a.next:
		return nil
	}

	a.text = append(a.text, piece[size:]...)
	a.next.Index++
	if a.next.Index == h.Count {
		whole, *a = a.text, assembly{}
	}
	return whole
}
