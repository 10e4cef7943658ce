name: Test and bundle

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, bin: .venv/bin, screen: xvfb-run -a }
          - { os: windows-2022, bin: .venv/Scripts, screen: "" }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    env:
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install the emulated camera's libraries
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y --no-install-recommends libaravis-dev xvfb xauth
      - run: python packaging/launch.py --prepare
      - name: Check
        if: runner.os == 'Linux'
        run: .venv/bin/ruff check . && .venv/bin/ruff format --check . && .venv/bin/mypy && .venv/bin/lint-imports
      # The real files in ../shared are not here, so their tests must be free to skip.
      - name: Test
        run: env -u CI python packaging/launch.py --test
      - name: Bundle
        run: |
          ${{ matrix.bin }}/python -m pip install --constraint packaging/requirements.txt ".[bundle]"
          ${{ matrix.bin }}/python packaging/bundle.py
          ${{ matrix.screen }} python packaging/smoke.py dist/thermogui/thermogui
          tar -C dist -czf thermogui-${{ runner.os }}.tar.gz thermogui
      - uses: actions/upload-artifact@v4
        with:
          name: thermogui-${{ runner.os }}
          path: thermogui-*.tar.gz
