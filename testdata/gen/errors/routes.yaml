tools:
  - name: a
    http: {method: get, path: v1/a}
  - name: b
    needs: [sampling]
    http:
      method: GET
      path: /b/{id}/{nope}
      defaults: {limit: 0, limt: 1}
      headers: {id: "X Id"}
    inputSchema:
      type: object
      properties:
        id: {type: string}
        limit: {type: integer, minimum: 1}
  - {name: c, timeout: 1s, http: {method: GET, path: /c, stream: true}}
  - {name: d, http: {method: GET, path: /c/}}
  - {name: e, http: {method: GET, path: /openapi.json}}
  - {name: f, http: {method: POST}}
  - name: g
    http: {method: GET, path: "/x/{id}/y"}
    inputSchema: &id {type: object, properties: {id: {type: string}}, required: [id]}
  - {name: h, http: {method: GET, path: "/x/y/{id}"}, inputSchema: *id}
