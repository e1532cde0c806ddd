- id: skillscan
  name: skillscan
  description: Gate the agent skills that a commit changes, with the repository's policy and baseline.
  language: golang
  entry: skillscan check --tracked
  args: [--base, HEAD, --trust-head, --changed]
  # Without this, the hook would run again for commit-msg, post-checkout and every other installed stage.
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: 3.2.0
  # Any file can belong to a skill, and deleting one changes a skill too.
  always_run: true
  pass_filenames: false
