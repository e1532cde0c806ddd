- id: skillscan
  name: skillscan
  description: Gate the repository's agent skills, with its policy and baseline.
  language: golang
  entry: skillscan check
  # Any file can belong to a skill, and deleting one changes a skill too.
  always_run: true
  pass_filenames: false
