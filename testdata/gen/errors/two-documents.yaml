tools: []
---
tools: []
