package relay

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPiecesGiveAWholeMessageOrNone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var parts assembly
	for i := range 30 {
		text := make([]byte, 1+random.IntN(4*PieceSize))
		if i < 4 {
			text = make([]byte, (i+1)*PieceSize)
		}
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(text)
		pieces := split(text)
		at, dropped := random.IntN(len(pieces)), random.IntN(3) == 0
		if dropped {
			pieces = slices.Delete(pieces, at, at+1)
		} else {
			pieces = slices.Insert(pieces, at+1, pieces[random.IntN(at+1)], split([]byte("aside"))[0])
		}

		var arrived bool
		for _, p := range pieces {
			if whole := parts.add(p); bytes.Equal(whole, text) {
				arrived = true
			} else if whole != nil && string(whole) != "aside" {
				t.Fatalf("message %d came out damaged", i)
			}
		}
		if arrived == dropped {
			t.Fatalf("message %d: dropped %v, arrived %v", i, dropped, arrived)
		}
	}
}

func TestAMessageOverTheLimitIsNotCollected(t *testing.T) {
	var parts assembly
	piece, _ := binary.Append(nil, binary.BigEndian, header{Message: 1, Count: maxMessage/PieceSize + 1})
	parts.add(append(piece, "x"...))
	if len(parts.text) > 0 {
		t.Error("its first piece was kept")
	}
}

func TestASealOpensOnlyForItsNodeAndPurpose(t *testing.T) {
	own, other := NewLine(nil, NewCredential("hub")), NewLine(nil, NewCredential("hub"))
	sealed := own.seal([]byte("secret"), "orders")
	if opened, _ := own.open(sealed, "orders"); string(opened) != "secret" {
		t.Errorf("got %q", opened)
	}
	if _, err := own.open(sealed, "reports"); err == nil {
		t.Error("an order passed for a report")
	}
	if _, err := other.open(sealed, "orders"); err == nil {
		t.Error("another node opened it")
	}
}

func TestLoginsAreTakenOutOfURLs(t *testing.T) {
	for urls, want := range map[string]string{
		"nats://user:secret@a:4222, tls://token@b": "nats://a:4222,tls://b",
		"user:secret@[::1]:4222":                   "nats://[::1]:4222",
		"nats://user:se%cret@a":                    "nats://a",
		"nats://user:12/34@a":                      "nats://a",
	} {
		if got := WithoutLogins(urls); got != want {
			t.Errorf("%s: got %q, want %q", urls, got, want)
		}
	}
}
