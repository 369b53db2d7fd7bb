tools:
  - name: search
    description: Find notes.
    inputSchema:
      type: object
      properties:
        limit: {type: integer, maximum: 50, default: 20}
        tag: {type: string}
