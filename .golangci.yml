version: "2"

run:
  allow-parallel-runners: true
  build-tags: [mpi]

linters:
  enable:
    - errorlint
    - misspell
    - unconvert
  exclusions:
    rules:
      - linters: [errcheck]
        path: (_test\.go$|^demos/)
        source: ^\s*defer .*\.Close\(\)

formatters:
  enable:
    - gofmt

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
