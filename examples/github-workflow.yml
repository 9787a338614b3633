# Copy this to .github/workflows/, and add trace2speedscope's repository as the submodule tools/trace2speedscope.
# If `uses` names that repository and a release's tag instead, the action downloads the program and does not build it.
# For a program that is not .NET, change the builds and set `recorder: perf`.
name: Performance
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha }}
          path: base
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 10.0.x
      - run: dotnet build base/benchmarks -c Release -o old && dotnet build benchmarks -c Release -o new
      - uses: ./tools/trace2speedscope
        with:
          baseline-command: dotnet old/Benchmarks.dll
          command: dotnet new/Benchmarks.dll
