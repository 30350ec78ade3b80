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
        include:
          # A Linux bundle runs on systems as new as the one that built it, so it is built in an old one.
          - { os: ubuntu-latest, container: "debian:12" }
          - { os: windows-latest }
          - { os: macos-latest }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Debian's Python and build tools
        if: runner.os == 'Linux'
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates gcc libc6-dev libpython3.11 python-is-python3 python3-venv
      - uses: actions/setup-python@v6
        if: runner.os != 'Linux'
        with:
          python-version: "3.11"
      - name: Install NSIS
        if: runner.os == 'Windows'
        run: choco install nsis --yes --no-progress
      - name: Build the app, try its commands and pack it
        run: python scripts/set_up.py bundle
      - name: Install the package and work it through its desktop entry
        if: runner.os == 'Linux'
        run: scripts/try-deb dist/*.deb
      - name: Install, work, upgrade and remove the app
        if: runner.os == 'Windows'
        run: build/venv/Scripts/python -m scripts.bundling.installer_trial
      - uses: actions/upload-artifact@v5
        with:
          name: priorwise-${{ runner.os }}-${{ runner.arch }}
          path: dist/
          if-no-files-found: error
          compression-level: 0
