name: Tests

on:
  push:
  pull_request:
  schedule:
    - cron: "17 5 * * 1"  # weekly: nothing is pinned, so each run meets the newest libraries

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
        include:  # GitHub sets CI, so the browser tests fail if Chrome is not here
          - os: ubuntu-latest
            browser: google-chrome
          - os: macos-latest
            browser: /Applications/Google Chrome.app/Contents/MacOS/Google Chrome
          - os: windows-latest
            browser: C:\Program Files\Google\Chrome\Application\chrome.exe
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - if: runner.os == 'Linux'  # the sandbox's tests need bubblewrap, and user namespaces
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap
          sudo sysctl --ignore kernel.apparmor_restrict_unprivileged_userns=0
      - run: python3 start.py test
        env:
          KQLIB_BROWSER: ${{ matrix.browser }}
