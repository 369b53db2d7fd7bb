tools:
  - name: a
    inputSchema: &self
      properties: {child: *self}
