name: Benchmark

on: pull_request

permissions:
  contents: read

jobs:
  compare:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit and its parents
      - uses: ruby/setup-ruby@v1
        with:
          ruby-version: "3.4"
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install rubylab
        env:
          SOURCE: git+https://example.com/rubylab.git # put the URL of your copy of rubylab here
        run: pip install "$SOURCE"
      - name: Compare with the base
        run: >
          rubylab run benchmark/gate.rb --against HEAD^1 -o "$RUNNER_TEMP/result.json"
          --fail-on regressed --margin 2% --format comment >> "$GITHUB_STEP_SUMMARY"
