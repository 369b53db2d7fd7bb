package hub

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// screen copies what a node says to the built-in server, until it asks for a reply on a subject outside replies.
// NATS permissions do not cover reply subjects, so JetStream would store its own reply wherever a node
// pointed it: in another node's queue, or in any number of queues that nobody reads.
func screen(server io.Writer, node io.Reader, replies string) error {
	in, out := bufio.NewReader(node), bufio.NewWriter(server)
	for {
		line, err := in.ReadSlice('\n') // the buffer is as long as the server lets a line be
		if err != nil {
			return err
		}
		words := strings.Fields(string(line))
		payload, err := payloadAfter(words, replies)
		if err != nil {
			return err
		}
		// Written afresh, so that the server cannot find other words in it.
		fmt.Fprintf(out, "%s\r\n", strings.Join(words, " "))
		if _, err := io.CopyN(out, in, payload); err != nil {
			return err
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
}

// payloadAfter returns how many bytes follow a line of the NATS protocol, if a node may send that line.
func payloadAfter(words []string, replies string) (int64, error) {
	if len(words) == 0 {
		return 0, errScreened
	}
	plain := 3 // PUB subject size
	switch words[0] {
	case "CONNECT", "PING", "PONG", "SUB", "UNSUB":
		return 0, nil
	case "PUB":
	case "HPUB":
		plain++ // the size of its headers
	default:
		return 0, errScreened
	}
	if len(words) != plain && (len(words) != plain+1 || !strings.HasPrefix(words[2], replies)) {
		return 0, errScreened
	}
	size, err := strconv.ParseUint(words[len(words)-1], 10, 31)
	return int64(size) + int64(len("\r\n")), err
}

var errScreened = errors.New("a node may not say that")
