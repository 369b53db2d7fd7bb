server: {closedInputs: true}
types:
  Color: {type: string, enum: [red, green, red]}
  Loop: {anyOf: [{$ref: '#/types/Loop'}, {type: string}]}
tools:
  - name: a
    inputSchema:
      type: object
      stray: {type: string}
      properties:
        a: {type: strng}
        b: {type: int}
        c: {type: Color}
        d: {type: string, minlength: 1, unit: metres}
        e: {type: string, pattern: "(unclosed"}
        f: {$ref: '#/types/Colour'}
        g: {$ref: 'https://example.com/g.json'}
        h:
          $ref: #/types/Color
        i: {type: integer, minimum: 5, maximum: 1}
        j: {type: integer, minimum: 1, default: 0}
        k: {type: string, default: 1.10}
        l: {type: string, enum: [1, two]}
        m: {type: string, description: Commas, in flow style}
        n: {type: string, required: true}
        o: string
        p: {type: array, minItems: -1, items: {type: string, examples: [3]}}
        q: {type: string, default: null}
        name: {$ref: '#/types/Color'}
      required: [nmae]
    examples:
      - {name: blue}
  - name: b
    inputSchema: {type: array}
  - name: c
    inputSchema: {type: object, properties: {size: {type: integer, x-mcp-header: Bad Name}}}
    examples: [{sise: 1}]
    forms:
      nested: {type: object, properties: {address: {type: object}}}
