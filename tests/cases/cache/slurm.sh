# shellcheck shell=bash
# A real Slurm of one node, in a network of its own, compiles Ingot's jobs and lld's.
# shellcheck source=tests/cases/cache/common.bash
source "$TESTS/cases/cache/common.bash"
backend=llvm
make_program
mkdir state
cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
StateSaveLocation=$PWD/state
SlurmdSpoolDir=/run/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=build Nodes=localhost Default=YES
END
export SLURM_CONF=$PWD/slurm.conf PATH=$PATH:/usr/sbin
# sudo lets no exported function through.
{ declare -f && declare -p backend; } >helpers.bash
[ "$(id -u)" = 0 ] || as_root=(sudo --preserve-env env "PATH=$PATH")
# Every process of the cluster ends with the namespace.
"${as_root[@]}" unshare --net --mount --uts --pid --fork --kill-child --mount-proc bash -eux <<'END'
source helpers.bash
trap 'chown -R --reference=. .' EXIT
hostname localhost
ip link set lo up
# Without a second address, look-ups take the machine to have no network.
ip address add 127.0.0.2/8 dev lo
# Sockets go here, and their paths must be short.
mount -t tmpfs tmpfs /run
mkdir /run/spool
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
timeout 60 bash -c 'until sinfo --noheader --format=%t 2>/dev/null | grep -qx idle; do sleep 0.2; done'

slurm=-Wl,--no-lto-cache,--thinlto-distributor=$INGOT,--thinlto-distributor-arg=slurm
relink "$slurm"
does_not_report warning
prints "$(count partitions)" count 'partitions compiled by the distributor'
has JobState=COMPLET scontrol show job

cc -O1 -flto=thin -fuse-ld=lld -fthinlto-distributor="$INGOT" -Xthinlto-distributor=slurm main.o a.o b.o c.o d.o -o lld
prints "$(./cold)" ./lld

scontrol update NodeName=localhost State=DOWN Reason=test
relink "$slurm,--thinlto-distributor-arg=--wait=1"
reports 'warning: 1 of 1 distributed jobs gave no result'
END
