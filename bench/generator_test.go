package bench

import (
	"fmt"
	"testing"
)

// BenchmarkGenerator starts from a spec alone, so every handler and its test are written too.
func BenchmarkGenerator(b *testing.B) {
	generate := func(times *series, tools int) func() {
		return func() {
			u := newUser(b)
			u.specify(tools)
			times.addTime(timed(func() { u.Run(program("gen")) }))
			u.expect(u.Read("generated/server.go"), "toolserver.TypedTool(", tools)
		}
	}
	var some, many series
	interleave(3, generate(&some, 500), generate(&many, 5000))
	bound("Generating 500 tools, with everything emitted", &some, 500)
	compare("Generating 5,000 tools", &many, "500 tools", &some, within(10))
}

// specify makes the project a Go module with a spec of so many tools.
func (u *user) specify(tools int) {
	const tool = `
  - name: tool_%d
    description: Does thing number %[1]d.
    http: {method: POST, path: /things/%[1]d}
    inputSchema:
      type: object
      properties:
        name: {type: string, minLength: 1, description: What to call it.}
        count: {type: integer, minimum: 0, maximum: %[1]d0, default: 1}
        mode: {type: string, enum: [fast, thorough]}
        tags: {type: array, items: {type: string}}
      required: [name]
    outputSchema: {type: object, properties: {id: {type: string}}, required: [id]}
    examples: [{name: a}]`
	spec := []byte("server: {closedInputs: true}\ntools:")
	for i := range tools {
		spec = fmt.Appendf(spec, tool, i+1)
	}
	u.Write("go.mod", "module example.com/many\n\ngo 1.26\n")
	u.Write("tools.yaml", string(spec))
}
