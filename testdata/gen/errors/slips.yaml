errors: {"": {status: 400}}
tools:
  - name: slips
    inputSchema:
      type: object
      properties:
        a: {type: integer, min: 1, maxLength: 2}
        b: {type: string, regex: a, nullable: true}
        c: {type: [string, integer], minLength: 1, minimum: 1}
