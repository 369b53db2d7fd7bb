package toolserver

import (
	"iter"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/h2c/h2c/gen/wire"
)

// An Optional is a field that may be absent, null or a value.
type Optional[T any] = wire.Optional[T]

// Content is what a model or a person reads of a result. Join several with slices.Concat.
type Content []mcp.Content

// Text returns text content.
func Text(text string) Content { return Content{&mcp.TextContent{Text: text}} }

// Image returns an image.
func Image(data []byte, mimeType string) Content {
	return Content{&mcp.ImageContent{Data: data, MIMEType: mimeType}}
}

// Audio returns a recording.
func Audio(data []byte, mimeType string) Content {
	return Content{&mcp.AudioContent{Data: data, MIMEType: mimeType}}
}

// Embed returns a resource's contents as content.
func Embed(uri string, contents Contents) Content {
	return Content{&mcp.EmbeddedResource{Resource: contents.at(uri)}}
}

// Link returns a pointer to a resource.
func Link(uri, name string) Content { return Content{&mcp.ResourceLink{URI: uri, Name: name}} }

// String returns the text in c, a line apart.
func (c Content) String() string {
	var texts []string
	for _, item := range c {
		if text, ok := item.(*mcp.TextContent); ok {
			texts = append(texts, text.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// Contents is what a resource holds: Text or Blob.
type Contents struct {
	Text     string
	Blob     []byte
	MIMEType string // the default is the spec's mimeType
}

func (c Contents) at(uri string) *mcp.ResourceContents {
	if c.Text == "" && c.Blob == nil {
		c.Blob = []byte{} // the SDK leaves out empty text, and MCP requires one of the two
	}
	return &mcp.ResourceContents{URI: uri, MIMEType: c.MIMEType, Text: c.Text, Blob: c.Blob}
}

// Messages is what a prompt expands to. Join several with slices.Concat.
type Messages []*mcp.PromptMessage

// User returns a message from the user for each item of content.
func User(content Content) Messages { return messagesFrom("user", content) }

// Assistant returns a message from the model for each item of content.
func Assistant(content Content) Messages { return messagesFrom("assistant", content) }

func messagesFrom(role mcp.Role, content Content) (messages Messages) {
	for _, item := range content {
		messages = append(messages, &mcp.PromptMessage{Role: role, Content: item})
	}
	return messages
}

// A Stream is a sequence of events. It must end when its handler's context does. An error ends it.
type Stream[T any] = iter.Seq2[Event[T], error]

// An Event is one entry of a [Stream].
type Event[T any] struct {
	ID   string // what a client sends as Last-Event-ID to resume after it; may be empty
	Data T
	More bool // another event is ready, so this one need not be flushed
}
