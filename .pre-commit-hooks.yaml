# It is given no file names, since a changed rule or game constant can fail a model that did not change.
- id: pipeline
  name: pipeline check
  description: Checks glTF models against the project's rules. It needs `pipeline` on the PATH.
  entry: pipeline check
  language: system
  pass_filenames: false
  always_run: true
