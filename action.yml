name: skillscan
description: Gate AI agent skills for prompt injection, data theft and other attacks.
branding:
  icon: shield
  color: green

inputs:
  path:
    description: The folder of the repository to search for skills, plugins and other agent files.
    default: .
  exclude:
    description: Globs of units' folders to leave out, one on each line or separated by commas. They add to the policy's.
  config:
    description: The policy file. The default is .skillscan.yml, if it exists.
  baseline:
    description: The file of accepted findings. The default is .skillscan-baseline.json, if it exists.
  lock:
    description: The lock file of approved versions. With one, any other version fails. A fork is checked against the base commit's file.
  fail-on:
    description: What fails the step (block, caution, any or never). The default is the policy's, else block.
  remote:
    description: Which remote entries of a marketplace to fetch from GitHub and scan (changed, all or off).
    default: changed
  changed:
    description: Whether to scan only the units that a pull request touches (auto, true or false). With auto, it does so only where SARIF cannot be uploaded, as in a merge queue.
    default: auto
  sarif-file:
    description: Where to write the SARIF log.
    default: skillscan.sarif
  report-file:
    description: Where to write the JSON report.
    default: skillscan.json
  upload-sarif:
    description: Whether to upload to code scanning (auto, true or false). A failed upload is an error only with true.
    default: auto
  comment:
    description: Whether to keep one comment on the pull request up to date.
    default: "false"
  github-token:
    description: The token that reads the base commit, uploads SARIF and comments.
    default: ${{ github.token }}
  github-timeout:
    description: How long to wait for GitHub's API to begin a reply.
    default: 15s
  osv:
    description: Whether to look up declared dependencies in OSV. This sends their names to that service.
    default: "false"
  review:
    description: Whether a model reviews the skills (auto, off or required). With auto, it does if there is a key. A fork is never reviewed.
    default: auto
  review-all:
    description: Whether to also review the skills that a pull request or push did not change.
    default: "false"
  review-budget:
    description: The most tokens that the review may use.
    default: "2000000"
  model:
    description: One to three provider/model entries. If you name three, they vote.
  anthropic-api-key:
    description: A key for Anthropic. The default is ANTHROPIC_API_KEY in the step's environment.
  openai-api-key:
    description: A key for OpenAI or a compatible server. The default is OPENAI_API_KEY in the step's environment.
  anthropic-base-url:
    description: Where Anthropic's API is, if not in the usual place.
  anthropic-workspace-id:
    description: The workspace to use, if the Anthropic key does not belong to one.
  openai-base-url:
    description: Where the OpenAI-compatible API is, if not at OpenAI.

outputs:
  gate:
    description: pass, warn or fail.
  verdict:
    description: The worst skill's verdict.
  mode:
    description: review if a model reviewed a skill, else static.
  skills:
    description: How many skills were scanned.
  findings:
    description: How many findings there are, whether new, existing or accepted.
  new-findings:
    description: How many of them are new.
  sarif-file:
    description: The SARIF log that was written.
  report-file:
    description: The JSON report that was written.

runs:
  using: docker
  image: Dockerfile
