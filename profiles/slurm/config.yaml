# snakemake --profile profiles/slurm TARGET, or: sie run --profile slurm TARGET
# docs/workflow.md explains what to add for your site.
__use_yte__: true
__definitions__:
  - from sie.workflow.slurm import status_command

executor: slurm
jobs: 100
retries: 2        # each retry doubles a job's memory and run time
latency-wait: 60  # for a shared file system
slurm-status-command: ?status_command()  # squeue or sacct, whichever is safe at this site
slurm-init-seconds-before-status-checks: 5

# Small jobs that follow one another go to the scheduler as one.
groups:
  - train_pos=corpus
  - tag_pos=corpus
  - choose_stop_lists=features
  - filter_training=features
  - extract_features=features
  - assemble_svm=scores
  - filter_test=scores
  - tag=scores
  - evaluate=scores
