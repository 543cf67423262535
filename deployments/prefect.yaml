# The nightly flow on a Prefect worker that has Undersong installed. docs/deployment.md has the steps.
# Workers start each run in a temporary folder, so every path is absolute.
name: undersong
pull: []

deployments:
  - name: nightly
    entrypoint: undersong.flows.nightly.nightly
    work_pool:
      name: undersong
    concurrency_limit: 1
    schedules:
      - cron: "0 3 * * *"
        timezone: UTC
    parameters:
      inputs: [/data/feed]
      settings:
        workspace: /data/workspace
        timezone: UTC
        window: 7d

  # For a pool whose workers have a GPU.
  - name: nightly-gpu
    entrypoint: undersong.flows.nightly.nightly
    work_pool:
      name: undersong-gpu
      job_variables:
        env:
          CUDA_VISIBLE_DEVICES: "0"
    concurrency_limit: 1
    schedules:
      - cron: "0 3 * * *"
        timezone: UTC
    parameters:
      inputs: [/data/feed]
      settings:
        workspace: /data/workspace-gpu
        experiment: undersong-gpu
        timezone: UTC
        device: cuda
