# Copy this to .github/workflows/, and profile-in-ci.sh and the static trace2speedscope binary to tools/.
name: Profile
on: pull_request
jobs:
  profile:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 10.0.x
      - run: dotnet build benchmarks -c Release -o build
      - name: Record and compare
        env:
          TRACE2SPEEDSCOPE: tools/trace2speedscope
        run: tools/profile-in-ci.sh profile benchmarks/baseline.speedscope.json.gz dotnet build/Benchmarks.dll >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: profile
          path: profile/
