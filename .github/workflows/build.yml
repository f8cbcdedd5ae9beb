name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-22.04, ubuntu-22.04-arm]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade tests run released commits
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Check, test, build, and try the packages on a desktop
        run: .ci/run
      - name: Install the .deb and try it
        run: |
          sudo apt-get install -y ./dist/*.deb
          xvfb-run python packaging/smoke.py /usr/bin/towpath
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: dist/

  newer-python:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.12", "3.13", "3.14", "3.x"] # 3.x is the latest release
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade tests run released commits
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install Qt's system libraries
        run: |
          sudo apt-get update
          tail -n +2 resources/towpath_resources/system_packages.csv | cut -d, -f2 |
            xargs sudo apt-get install -y gettext fonts-dejavu-core fonts-noto-core
      - name: Check
        run: python packaging/dev.py check
      - name: Test
        run: python packaging/dev.py test

  windows:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    runs-on: windows-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade tests run released commits
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Build
        run: |
          choco install nsis --yes --no-progress
          $env:PATH += ";${env:ProgramFiles(x86)}\NSIS"
          python packaging/dev.py bundle
      - name: Install it and try it
        run: |
          Start-Process -Wait (Get-Item dist\*-setup.exe) /S
          $folder = "$env:LOCALAPPDATA\Programs\Towpath"
          python packaging/smoke.py "$folder\towpath.exe" "$folder\towpathw.exe"
      - uses: actions/upload-artifact@v4
        with:
          name: windows-python-${{ matrix.python }}
          path: dist/
      - name: Test
        run: python packaging/dev.py test --ignore tests/relay

  macos:
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    runs-on: macos-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade tests run released commits
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Build
        run: python packaging/dev.py bundle
      - name: Open the disk image and try it
        run: |
          hdiutil attach -mountpoint "$RUNNER_TEMP/image" dist/*.dmg
          python packaging/smoke.py "$RUNNER_TEMP/image/Towpath.app/Contents/MacOS/towpath"
      - uses: actions/upload-artifact@v4
        with:
          name: macos-python-${{ matrix.python }}
          path: dist/
      - name: Test
        run: python packaging/dev.py test --ignore tests/relay
