# Copy this to .github/workflows/models.yml, and name the repository and tag that you take pipeline from.
name: Models
on:
  pull_request:
  merge_group:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          submodules: recursive
          # The next step fetches the LFS files that it checks, and no others.
          lfs: false
      - id: models
        uses: OWNER/pipeline@TAG
      - if: ${{ !cancelled() && steps.models.outputs.reports }}
        uses: actions/upload-artifact@v7
        with:
          name: model-reports
          path: ${{ steps.models.outputs.reports }}
