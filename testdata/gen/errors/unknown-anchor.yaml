tools:
  - name: a
    inputSchema: *nowhere
