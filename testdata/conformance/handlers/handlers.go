// Package handlers does what the conformance scenarios expect.
package handlers

// Handlers has no state.
type Handlers struct{}

// The smallest files that the scenarios take for an image and a recording.
var (
	png = []byte("\x89PNG\r\n\x1a\n")
	wav = []byte("RIFF\x04\x00\x00\x00WAVE")
)
