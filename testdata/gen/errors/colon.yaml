tools:
  - name: a
    description: Use it: always
