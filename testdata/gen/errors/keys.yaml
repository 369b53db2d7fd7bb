server:
  name: keys
  closedinputs: true
  version: [1]
tool: []
errors:
  gone: {status: 200}
  vague: {description: No status.}
tools:
  - name: a
    descripton: A typo.
    input_schema: {type: object}
    colour: blue
    x-team: anything goes
    annotations: {readonlyHint: true, destructiveHint: maybe, cost: high}
    timeout: 30
    needs: [elicit, samplng]
  - name: a
    description: One.
    description: Two.
    ownContent: true
  - description: No name.
  - just text
