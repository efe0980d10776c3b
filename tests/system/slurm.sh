#!/usr/bin/env bash
# Runs the workflow on a real one-node Slurm, and compares the results with a local run's.
# The daemons live in namespaces of their own: they see only loopback addresses and a private
# /etc/slurm, /etc/munge and /run, and they end with this script.
set -euo pipefail
python=$(realpath --no-symlinks "$1")
checkout=$(realpath "$(dirname "$0")/../..")

if [ $$ != 1 ]; then
  for tool in ip munged sbatch slurmctld slurmd; do
    command -v $tool >/dev/null && [ "$(id -u)" = 0 ] || {
      echo "This test needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2." >&2
      exit 1
    }
  done
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  timeout --foreground --signal KILL 900 \
    unshare --net --mount --uts --pid --mount-proc --kill-child bash "$0" "$python" "$work"
  exit
fi

cd "$2"
unset "${!SLURM_@}" "${!SBATCH_@}" NO_SUCH_VARIABLE
hostname node
ip link set lo up
ip address add 127.0.0.2/8 dev lo # With 127.0.0.1 alone, Slurm's address look-ups find no IPv4.
for folder in /etc/slurm /etc/munge /run; do mount -t tmpfs -o mode=755 none $folder; done
echo '127.0.0.1 localhost node' >hosts
mount --bind hosts /etc/hosts
mkdir /run/munge state spool

# The node claims more than the machine has, so that no job waits for the scheduler's next round.
cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=node(127.0.0.1)
SlurmUser=root
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=node NodeAddr=127.0.0.1 CPUs=8 RealMemory=16000
PartitionName=main Nodes=node Default=YES MaxTime=INFINITE State=UP
CONF
echo CgroupPlugin=cgroup/v1 >/etc/slurm/cgroup.conf
(umask 077 && head -c 1024 /dev/urandom >/etc/munge/munge.key)

trap '[ $? = 0 ] || tail -n 30 "$2"/*.log' EXIT
munged --force --log-file "$PWD/munged.log" --seed-file "$PWD/munged.seed"
slurmctld
slurmd
for _ in $(seq 60); do [ "$(sinfo --noheader --format %t)" = idle ] && break || sleep 0.5; done
sinfo

targets=(results/demo/{or_0.025,joint}/scores.tsv results/collections/texts.jsonl)
for place in local cluster; do
  mkdir $place
  cat >$place/config.yaml <<CONF
collections:
  texts: {model: results/demo/joint/model.sie, input: "$checkout/resources/demo/texts"}
shard_mb: 0.001
CONF
done
(cd local && "$python" -m sie run --cores 2 "${targets[@]}") >local.log 2>&1
(cd cluster && "$python" -m sie run --profile slurm --seconds-between-status-checks 1 "${targets[@]}") \
  >cluster.log 2>&1

for target in "${targets[@]}" results/demo/{or_0.025,joint}/model.sie; do
  cmp "local/$target" "cluster/$target"
done
steps=$(sed -nE 's/^([0-9]+) of \1 steps .*/\1/p' cluster.log | tail -n 1)
jobs=$(squeue --noheader --states COMPLETED | wc -l)
echo "Slurm ran $steps steps as $jobs jobs, with the same results as a local run."
[ "$jobs" -gt 0 ] && [ "$jobs" -lt "$steps" ]
