resources:
  - {name: neither}
  - {name: relative, uri: notes}
  - {name: braces, uri: "notes://{id}"}
  - {name: broken, uriTemplate: "notes://{id"}
  - name: mismatched
    uriTemplate: "notes://{id}/text"
    inputSchema: {type: object, properties: {ID: {type: integer}}}
  - {name: twice, uri: "notes://a"}
  - {name: twice, uri: "notes://a"}
prompts:
  - name: both
    arguments: [{name: a}, {name: a}]
    inputSchema: {type: object}
  - {name: completed, arguments: [{name: topic}], complete: [topics]}
