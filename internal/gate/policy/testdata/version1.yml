# Frozen: every release must read this file whole. Never edit it.
version: 1
fail_on: caution
exclude: ["**/fixtures"]
trusted_domains: [example.com]
harmful_terms: [project nightjar]
rules:
  LK012: off
  banned-term: critical
custom_rules:
  - id: ORG001
    name: production-database
    severity: medium
    confidence: 0.5
    pattern: '\bprod-db\b'
    summary: Names the production database
    explanation: Skills must not reach production data.
    remediation: Use the replica.
limits:
  file_size: 64 MiB
  files: 100000
  nesting: 8
  expansion: 1 GB
  findings: 5000
allow:
  hosts: ["*.example.com"]
skills:
  - match: [vendor]
    inherit: false
    fail_on: never
    allow: {hosts: [], env: [], programs: [], paths: [], packages: [], tools: [], autoruns: []}
  - match: skills/pinned
    digest: sha256:6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b
    rules: {ORG001: high, HC100: default}
    limits: {files: 7}
  - match: drafts
    exclude: true
