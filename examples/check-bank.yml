# Copy this file to .github/workflows/ in the repository that holds your bank, and keep that repository private:
# its logs show hidden cases and the reference. Set the repository variable GRADER_SOURCE to what pip should
# install, such as git+https://github.com/OWNER/REPOSITORY@TAG. A fork of the grader needs no variable.
name: Check the bank

on: [push, pull_request]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install the grader
        run: pip install "$GRADER_SOURCE"
        env:
          GRADER_SOURCE: ${{ vars.GRADER_SOURCE || '.' }}
      - name: Check the bank
        run: grade bank check .
