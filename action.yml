name: trace2speedscope check
description: Records a command, fails if it is slower than its baseline, and names the function to blame.
inputs:
  command:
    description: The command to record. It is split into words as a shell would, but no shell runs it.
    required: true
  baseline-command:
    description: The old version's command. The two are recorded in alternation, which is the fairest comparison.
  baseline:
    description: In place of baseline-command, the path of a stored profile. If there is no such file, the command is only recorded.
  recorder:
    description: dotnet, which is the default, or perf for any Linux program.
  runs:
    description: How often to run each command.
    default: "5"
  tolerance:
    description: The growth to let pass, in percent of the old total. The default is 5.
  config:
    description: The path of a TOML file with further options, such as metric or symbols.
  artifact-name:
    description: The name under which the page is kept. Each use in one workflow run needs its own.
    default: trace2speedscope
  package:
    description: The path of a .tar.gz of trace2speedscope to install, in place of the release that belongs to this action.
outputs:
  verdict:
    description: pass, regression or unsure, or none if there was no baseline or a command failed.
    value: ${{ steps.check.outputs.verdict }}
  page:
    description: The path of the HTML page.
    value: ${{ steps.check.outputs.page }}
  profile:
    description: The path of the new profile, to store as a later baseline. There is none with baseline-command.
    value: ${{ steps.check.outputs.profile }}
runs:
  using: composite
  # Inputs reach the scripts only as variables, so that no text in them is ever read as shell code.
  steps:
    - name: Install trace2speedscope
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/install"'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        INPUT_PACKAGE: ${{ inputs.package }}
    - name: Record and check
      id: check
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/action/check"'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_BASELINE_COMMAND: ${{ inputs.baseline-command }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_RECORDER: ${{ inputs.recorder }}
        INPUT_RUNS: ${{ inputs.runs }}
        INPUT_TOLERANCE: ${{ inputs.tolerance }}
        INPUT_CONFIG: ${{ inputs.config }}
    - name: Keep the page
      if: ${{ !cancelled() && steps.check.outputs.page != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact-name }}
        path: |
          ${{ steps.check.outputs.page }}
          ${{ steps.check.outputs.profile }}
