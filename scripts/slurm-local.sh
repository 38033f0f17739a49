#!/usr/bin/env bash
# Runs a command with a Slurm cluster of its own: one node, on loopback, which ends with the command.
# The system's Slurm and MUNGE, their settings and their keys are not used.
set -euo pipefail
PATH=$PATH:/usr/sbin

give_up() {
  printf 'slurm-local: %s\n' "$@" >&2
  exit 2
}

(($#)) || give_up "usage: $0 COMMAND [ARG]..."
for program in munged slurmctld slurmd sbatch python3; do
  command -v "$program" >/dev/null ||
    give_up "$program is missing. On Debian: apt-get install munge slurmctld slurmd slurm-client python3"
done

# A socket's path is short, so this cannot follow TMPDIR.
state=$(mktemp -d /tmp/slurm-local.XXXXXX)
daemons=()
export SLURM_CONF=$state/slurm.conf

# Succeeds as soon as the command does, within 30 seconds.
eventually() {
  for _ in {1..150}; do
    "$@" && return
    sleep 0.2
  done
  return 1
}

node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

stop() {
  # A job would outlive the daemons.
  if [[ -n ${is_up:-} ]]; then
    scancel --partition=local || true
    eventually queue_is_empty || true
  fi
  for daemon in "${daemons[@]}"; do
    kill "$daemon" 2>/dev/null || true
    wait "$daemon" || true
  done
  rm -rf "$state"
}
trap stop EXIT
trap 'exit 130' INT TERM HUP

# Its own session keeps Ctrl-C from it until the jobs are gone. The last to start is the first to stop.
start() {
  setsid "$@" >>"$state/log" 2>&1 &
  daemons=("$!" "${daemons[@]}")
}

free_ports='import socket
sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(it.getsockname()[1] for it in sockets))'
read -r controller_port node_port < <(python3 -c "$free_ports")

# The daemons bind to the address of this machine's name, and no setting overrides that.
host=$(hostname -s)
for name in "$host" "$(hostname)"; do
  [[ $(getent ahostsv4 "$name") == 127.* ]] ||
    give_up "$name is not a loopback address here, so the daemons would listen on the network"
done

cat >"$SLURM_CONF" <<END
ClusterName=local
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=$host NodeAddr=127.0.0.1 CPUs=$(nproc)
PartitionName=local Nodes=$host Default=YES State=UP
END

# MUNGE wants its socket within everybody's reach, and its key out of it.
chmod 755 "$state"
mkdir -m 700 "$state"/{controller,node,munge}
(umask 077 && head -c 128 /dev/urandom >"$state/munge/key")
start munged --foreground --socket="$state/munge.socket" --key-file="$state/munge/key" \
  --pid-file="$state/munge/pid" --seed-file="$state/munge/seed"
eventually test -S "$state/munge.socket" || give_up "MUNGE did not start:" "$(cat "$state/log")"
start slurmctld -D
start slurmd -D -N "$host"
eventually node_is_idle || give_up "Slurm did not start:" "$(cat "$state/log")"
is_up=1

"$@"
