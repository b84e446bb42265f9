name: pipeline check
description: Checks game models against the project's rules, annotates the failures and writes the job summary.

inputs:
  working-directory:
    description: The folder of pipeline.toml.
    default: .
  since:
    description: Check only what has changed since this ref. The default is the base of a pull request or a merge queue. Empty checks everything.
    default: ${{ github.base_ref && format('origin/{0}', github.base_ref) || github.event.merge_group.base_sha || '' }}
  args:
    description: More arguments for `pipeline check`, parted by white space. `--rebuild` is left out where the code may be a fork's.
    default: ""

outputs:
  reports:
    description: A folder that holds report.html, report.md, report.json, report.sarif and junit.xml.
    value: ${{ steps.check.outputs.reports }}

runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock crates -type f | LC_ALL=C sort | xargs git hash-object | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"
    - id: program
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/pipeline-gate
        key: pipeline-program-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}
    - if: steps.program.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --path crates/cli --root "$RUNNER_TEMP/pipeline-gate"
    - if: steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/pipeline-gate
        key: ${{ steps.program.outputs.cache-primary-key }}
    - id: facts
      uses: actions/cache/restore@v6
      with:
        path: ${{ github.workspace }}/${{ inputs.working-directory != '.' && format('{0}/', inputs.working-directory) || '' }}.pipeline-cache
        key: pipeline-facts-${{ runner.os }}-${{ steps.source.outputs.hash }}-${{ github.sha }}
        restore-keys: pipeline-facts-${{ runner.os }}-${{ steps.source.outputs.hash }}-
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PIPELINE: ${{ runner.temp }}/pipeline-gate/bin/pipeline
        SINCE: ${{ inputs.since }}
        ARGS: ${{ inputs.args }}
        HEAD_REPOSITORY: ${{ github.event.pull_request.head.repo.full_name }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github-check.sh"
    # A cache holds verdicts, so only what has been merged may write one for other runs.
    - if: ${{ !cancelled() && github.event_name == 'push' && github.ref_name == github.event.repository.default_branch }}
      uses: actions/cache/save@v6
      with:
        path: ${{ github.workspace }}/${{ inputs.working-directory != '.' && format('{0}/', inputs.working-directory) || '' }}.pipeline-cache
        key: ${{ steps.facts.outputs.cache-primary-key }}
