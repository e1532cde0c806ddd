# Test fixtures are attacks on purpose.
exclude:
  - "**/testdata/**"
fail_on: caution
