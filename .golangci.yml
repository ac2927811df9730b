version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, intrange, misspell, modernize, nilerr, revive, unconvert, unparam, usetesting]
  settings:
    errcheck:
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt]
