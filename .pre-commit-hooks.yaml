- id: kimi-lens
  name: Kimi Lens
  description: Finds what Kimi would refuse, in requests and agent code.
  entry: kimi-lens check
  language: node
  files: \.(jsonc?|jsonl|ndjson|[cm]?[jt]s|[jt]sx|py|ipynb)$
  require_serial: true
