# Copy this job into .gitlab-ci.yml, and name the repository and tag that you take pipeline from.
models:
  image: rust:1.95
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  variables:
    PIPELINE_REPOSITORY: https://example.com/OWNER/pipeline.git
    PIPELINE_TAG: TAG
    GIT_DEPTH: "0"
    GIT_SUBMODULE_STRATEGY: recursive
    # The job fetches the LFS files that it checks, and no others.
    GIT_LFS_SKIP_SMUDGE: "1"
  cache:
    key: models-$PIPELINE_TAG
    paths: [.pipeline-gate, .pipeline-cache]
    when: always
  before_script:
    - apt-get update -qq && apt-get install -y -qq git-lfs
    - |
      if [ ! -x .pipeline-gate/bin/pipeline ]; then
        source=$(mktemp -d)
        git clone --quiet --depth 1 --branch "$PIPELINE_TAG" "$PIPELINE_REPOSITORY" "$source"
        cargo install --locked --path "$source/crates/cli" --root .pipeline-gate
        cp "$source/integrations/fetch-lfs.sh" .pipeline-gate/bin
      fi
    - echo '*' > .pipeline-gate/.gitignore
  script:
    - >-
      bash .pipeline-gate/bin/fetch-lfs.sh .pipeline-gate/bin/pipeline "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
      || echo "Some files could not be fetched from Git LFS, so their models fail."
    - >-
      .pipeline-gate/bin/pipeline check
      ${CI_MERGE_REQUEST_DIFF_BASE_SHA:+--since "$CI_MERGE_REQUEST_DIFF_BASE_SHA"}
      --report gitlab=model-quality.json --report junit=model-junit.xml --report html=model-report.html
  artifacts:
    when: always
    expose_as: Model report
    paths: [model-report.html]
    reports:
      codequality: model-quality.json
      junit: model-junit.xml
