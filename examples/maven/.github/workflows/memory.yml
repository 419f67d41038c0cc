name: memory
on: [push, pull_request]
permissions:
  contents: read
jobs:
  budget:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 21
      - name: Install heapfold
        run: command -v heapfold || cargo install --locked heapfold
      - name: Test
        run: mvn --batch-mode test
      - name: Show the budgets on the run's page
        if: always()
        run: find target -path '*/heapfold/*.md' -exec cat {} + >>"$GITHUB_STEP_SUMMARY"
