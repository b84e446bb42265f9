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
  cache:
    key: models-$PIPELINE_TAG
    paths: [.pipeline-gate, .pipeline-cache]
    when: always
  before_script:
    - apt-get update -qq && apt-get install -y -qq git-lfs
    - git lfs install --local --skip-repo && git lfs pull
    - test -x .pipeline-gate/bin/pipeline || cargo install --locked --git "$PIPELINE_REPOSITORY" --tag "$PIPELINE_TAG" --root .pipeline-gate pipeline-gate
    - echo '*' > .pipeline-gate/.gitignore
  script:
    - |
      if [ -n "$CI_MERGE_REQUEST_DIFF_BASE_SHA" ]; then
        git lfs fetch origin "$CI_MERGE_REQUEST_DIFF_BASE_SHA" || echo "The old models are not compared."
      fi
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
