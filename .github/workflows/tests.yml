name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: python -m pip install --editable ".[dev]"
      - name: Lint
        run: |
          ruff check .
          ruff format --check .
          mypy
          lint-imports
      - name: Install Chromium
        run: |
          python -m playwright install --with-deps chromium
          python - >> "$GITHUB_ENV" <<'END'
          from playwright.sync_api import sync_playwright
          with sync_playwright() as playwright:
              print(f"FSMETRICS_CHROMIUM={playwright.chromium.executable_path}")
          END
      # The real data sets are never committed, and their tests may skip only while CI is empty.
      - name: Test
        run: CI='' python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal -rs
