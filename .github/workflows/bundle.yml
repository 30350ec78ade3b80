name: Bundle

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        # A Linux bundle runs on systems as new as the one that built it, so that one is old.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Build the app, try its commands and pack it
        run: python scripts/set_up.py bundle
      - name: Install the package and work it through its desktop entry
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo scripts/try-deb dist/*.deb
      - uses: actions/upload-artifact@v5
        with:
          name: priorwise-${{ runner.os }}-${{ runner.arch }}
          path: dist/
          if-no-files-found: error
          compression-level: 0
