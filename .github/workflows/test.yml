# This has passed actionlint, but it has never been run.
name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

env:
  SPATIALKEY_THOROUGH: "1"

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2022, macos-14]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Lint and test
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Compile PyBullet, report and test
        if: runner.os == 'macOS'
        run: |
          brew install libomp
          ./run --add physics
          ./run doctor
          ./test
      - name: Compile PyBullet, report and test
        if: runner.os == 'Windows'
        shell: powershell
        run: |
          .\run.ps1 --add physics
          .\run.ps1 doctor
          .\test.ps1
