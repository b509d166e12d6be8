version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - gocognit
    - gocritic
    - intrange
    - makezero
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - predeclared
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
    - wastedassign
  settings:
    depguard:
      rules:
        random:
          files: ["!**/clock/stream.go"]
          deny:
            - pkg: math/rand
              desc: draw from a clock.Stream
    errcheck:
      exclude-functions:
        - (*os.File).Close # files that are written are closed through an interface, which is checked
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^math\.(Exp.*|Log.*|Pow|A?(Sin|Cos|Tan)h?|Atan2|Sincos|L?[gG]amma|Erf.*|Hypot|Cbrt|FMA)$
          msg: its bits differ between processors; use internal/numbers/portable
        - pattern: ^(time\.(Now|Since|Sleep)|os\.(Getenv|LookupEnv))$
          msg: model code reads no wall clock and no environment
    gocognit:
      min-complexity: 25
  exclusions:
    rules:
      - path: _test\.go$|^(cmd|actors|transcript)/|^internal/(garbage|tools/(benchmark|outside)|results/report|machines/(cluster|remote))/|^internal/simulation/(run|explain|transcript)\.go$|^internal/experiment/(experiment|sweep)\.go$
        linters: [forbidigo]
      - path: _test\.go$
        linters: [gocognit]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/gridweave/gridweave]
