# Copy this to .github/workflows/models.yml, and name the repository and tag that you take pipeline from.
name: Models
on:
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - id: models
        uses: OWNER/pipeline@TAG
      - if: ${{ !cancelled() && steps.models.outputs.reports }}
        uses: actions/upload-artifact@v4
        with:
          name: model-reports
          path: ${{ steps.models.outputs.reports }}
