tools:
  - name: search
    description: Find notes.
    inputSchema:
      type: object
      properties:
        limit: {type: integer, maximum: 100, default: 10}
        "50%,\n::error::\e[2J\u202e": {type: string}
  - name: purge
