promises:
  - id: pears
    says: The price list names pears
    source: README.md
    checks: [file: {path: prices.txt, contains: pears}]
