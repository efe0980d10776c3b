# Snakemake loads this by itself, beside any --profile.
scheduler: greedy       # the default solver starts a process each time it picks jobs
rerun-incomplete: true  # what a killed run left unfinished is made again
show-failed-logs: true
