name: Reflexion audit
description: Audits a web app or agent project, sends the findings to code scanning, and fails the job on them.

inputs:
  target:
    description: A project's folder, or the URL of a running app.
    default: .
  fail-on:
    description: The lowest severity that fails the job; info, low, medium, high or critical.
    default: medium
  arguments:
    description: More flags of `reflexion audit`, split at white space. No shell reads them.
    default: ""
  shard:
    description: Does one part of the audit, such as 2/4, and uploads nothing.
    default: ""
  merge:
    description: A folder with the JSON reports of all shards, which are merged in place of an audit.
    default: ""
  install:
    description: Where Reflexion comes from; release, source, or none if it is on PATH.
    default: release
  upload-sarif:
    description: Whether code scanning gets the findings; true or false.
    default: "true"
  category:
    description: Keeps the alerts of several audits in one repository apart.
    default: reflexion

outputs:
  exit-code:
    description: The exit code of the audit or the merge.
    value: ${{ steps.audit.outputs.exit-code }}
  reports:
    description: The folder that holds the reports.
    value: ${{ steps.audit.outputs.reports }}

# An expression in `run` would become shell code, so every value goes through `env`.
runs:
  using: composite
  steps:
    - name: Install Reflexion
      shell: bash
      env:
        INPUT_INSTALL: ${{ inputs.install }}
        # The first is empty for `uses: ./`.
        RELEASE_REPOSITORY: ${{ github.action_repository || github.repository }}
      run: '"$GITHUB_ACTION_PATH/action/install"'
    - name: Audit
      id: audit
      shell: bash
      env:
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_UPLOAD_SARIF: ${{ inputs.upload-sarif }}
      run: '"$GITHUB_ACTION_PATH/action/audit"'
    - name: Upload to code scanning
      if: steps.audit.outputs.upload != ''
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.audit.outputs.upload }}
        category: ${{ inputs.category }}
    - name: Pass or fail
      shell: bash
      env:
        EXIT_CODE: ${{ steps.audit.outputs.exit-code }}
      run: exit "$EXIT_CODE"
