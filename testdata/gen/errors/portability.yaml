# Only warnings: this generates.
tools:
  - name: files.read
    inputSchema:
      type: object
      properties:
        "file name": {type: string}
      anyOf: [{required: ["file name"]}]
    outputSchema: {type: array}
