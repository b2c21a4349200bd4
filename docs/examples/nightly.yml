name: Nightly benchmarks

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly-benchmarks

jobs:
  measure:
    runs-on: ubuntu-latest
    env:
      ANCHOR: v1.0.0 # a tag that stays where it is
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the anchor, and the order and subjects of the commits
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
      - uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/nights
          key: nights-${{ github.run_id }}
          restore-keys: nights-
      - name: Measure beside the anchor
        run: rubylab run benchmark/gate.rb --against "$ANCHOR" --overwrite -o "$RUNNER_TEMP/nights/$GITHUB_RUN_ID.json"
      # Before the gate, so that a night that fails it is kept too.
      - uses: actions/cache/save@v4
        with:
          path: ${{ runner.temp }}/nights
          key: nights-${{ github.run_id }}
      - name: Look for a new step
        run: >
          rubylab history "$RUNNER_TEMP/nights" --baseline "$ANCHOR" -o "$RUNNER_TEMP/history.html"
          --fail-on regressed --format markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: history
          path: |
            ${{ runner.temp }}/history.html
            ${{ runner.temp }}/nights
