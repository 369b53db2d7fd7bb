types:
  Digits: {pattern: "\d+"}
