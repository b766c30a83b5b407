name: agentprim
description: Find faults in multi-agent code, and compare its cost with that of the pull request's base
branding: {icon: git-merge, color: blue}

inputs:
  path:
    description: The folder of the code
    default: .
  args:
    description: More arguments for `agentprim check`, separated by spaces
    default: ""
  sarif:
    description: Also write the findings to this file, for `github/codeql-action/upload-sarif`
    default: ""
  profile:
    description: The profile for the cost comparison, if the project's settings name none
    default: ""
  fail-if:
    description: Fail if this holds of the base `a` and the change `b`, such as `b.cost > 1.1 * a.cost`
    default: ""
  runs:
    description: The number of simulated conversations in the comparison
    default: "10000"
  base:
    description: The commit to compare with. Without one, or with neither `profile` nor `fail-if`, no costs are compared
    default: ${{ github.event.pull_request.base.sha }}
  package:
    description: A wheel's path or address. Without one, an `agentprim` on the PATH is used, or else it is built once and cached
    default: ""

runs:
  using: composite
  steps:
    - id: source
      name: Look for agentprim
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/install" key

    - if: steps.source.outputs.key != ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/agentprim
        key: agentprim-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.key }}

    - name: Install agentprim
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/install"

    - name: Check the code, and compare its cost
      shell: bash
      env:
        CODE: ${{ inputs.path }}
        ARGS: ${{ inputs.args }}
        SARIF: ${{ inputs.sarif }}
        PROFILE: ${{ inputs.profile }}
        FAIL_IF: ${{ inputs.fail-if }}
        RUNS: ${{ inputs.runs }}
        BASE: ${{ inputs.base }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/run"
