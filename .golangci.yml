version: "2"

run:
  build-tags: [soak, jobs]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - durationcheck
    - errname
    - errorlint
    - gocheckcompilerdirectives
    - gocognit
    - gocritic
    - gosec
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - reassign
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocognit:
      min-complexity: 25
    gosec:
      excludes:
        - G104 # errcheck does this.
        - G115 # Counts and sizes are bounded where they are read.
        - G204 # The operator names the command to run,
        - G304 # the files to read
        - G703 # and those to write.
        - G404 # Simulations and tests need seeded randomness.
        - G602 # It cannot see most length checks.
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      # A deferred Close is for what was only read, or has been closed and checked already.
      - linters: [errcheck]
        source: 'defer .*(Close|Remove|RemoveAll)\('
      - linters: [gosec, noctx, unparam]
        path: _test\.go

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [fairlead]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
