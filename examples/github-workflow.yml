# Copy this to .github/workflows/, and the static trace2speedscope binary to tools/.
# For a program that is not .NET, change the builds and add --recorder perf.
name: Performance
on: pull_request
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 10.0.x
      - run: dotnet build base/benchmarks -c Release -o old && dotnet build benchmarks -c Release -o new
      - run: >-
          tools/trace2speedscope check --commands 'dotnet old/Benchmarks.dll' 'dotnet new/Benchmarks.dll'
          --markdown -o check.html >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: check
          path: check.html
