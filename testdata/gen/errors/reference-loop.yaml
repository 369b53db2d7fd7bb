# The loop is first reached in its middle.
types:
  Entry: {$ref: '#/types/Loop/anyOf/0'}
  Loop: {anyOf: [{$ref: '#/types/Loop'}, {type: string}]}
tools: []
