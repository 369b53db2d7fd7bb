tools:
  - name: a
   description: b
