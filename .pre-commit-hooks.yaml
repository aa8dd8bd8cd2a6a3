- id: kbstore-check
  name: kbstore check
  description: Fail on rules that contradict each other or are probably wrong
  entry: kbstore check
  language: python
  files: (?i)\.(rules|rul|dmn|pmml)$
  require_serial: true
