# chainmander run --profile profiles/slurm
# Each rule asks for its own memory and time, and for twice as much on each retry.
executor: slurm
jobs: 100 # in the queue at once
local-cores: 1 # downloads and trivial rules run on the login node
retries: 3
keep-going: true
latency-wait: 60 # seconds for a shared file system to show a job's output
set-threads:
  pilot: 2 # it can use 4, if every node has them
slurm-init-seconds-before-status-checks: 10

# If your cluster has no default account or partition, name yours:
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition

# If it keeps no accounts, so that `sacct` fails:
# slurm-status-command: squeue
