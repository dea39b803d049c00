"""A real Slurm with one node and a pretend GPU.

It lives in namespaces of its own, whose only network is loopback, and whose processes all end when
the first one does. That needs root.
"""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from project import wait_until

CONF = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={state}/munge.socket
StateSaveLocation={state}/saved
SlurmdSpoolDir={state}/spool
SlurmctldPidFile={state}/slurmctld.pid
SlurmdPidFile={state}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
JobAcctGatherType=jobacct_gather/linux
JobAcctGatherFrequency=1
JobAcctGatherParams=OverMemoryKill
MinJobAge=3600
ReturnToService=2
GresTypes=gpu
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=12000 Gres=gpu:1
PartitionName=main Nodes=localhost Default=YES State=UP
PartitionName=accelerated Nodes=localhost State=UP
"""

# Slurm resolves no name unless some address other than 127.0.0.1 is up. The executor hides
# SLURM_CONF from srun, so the config is mounted, for these processes only, at its default place.
START = """\
set -e
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo
mount --bind etc /etc/slurm
mungekey --create --keyfile munge.key
munged --force --key-file "$PWD/munge.key" --socket "$PWD/munge.socket" \
    --pid-file "$PWD/munge.pid" --log-file "$PWD/munge.log" --seed-file "$PWD/munge.seed"
slurmctld -D &
slurmd -D &
touch started
wait
"""


class Slurm:
    def __init__(self, first_process):
        self.first_process = first_process

    def prefix(self, folder):
        """What a command starts with, to run in `folder` on the cluster."""
        spaces = ["--net", "--uts", "--mount", "--pid"]
        return ["nsenter", f"--target={self.first_process}", *spaces, "env", f"--chdir={folder}"]

    def ask(self, *command):
        return subprocess.run([*self.prefix("/"), *command], capture_output=True, text=True).stdout

    def jobs(self):
        """Slurm's own records, oldest first."""
        lines = self.ask("scontrol", "--oneliner", "show", "jobs").splitlines()
        return [dict(re.findall(r"(\w+)=(\S*)", line)) for line in lines if "JobId" in line]


@contextmanager
def one_node_slurm(state):
    assert os.geteuid() == 0, "Starting Slurm needs root."
    for name in ("etc", "saved", "spool"):
        (state / name).mkdir()
    (state / "etc" / "slurm.conf").write_text(CONF.format(state=state))
    (state / "etc" / "gres.conf").write_text("Name=gpu File=/dev/null\n")
    unshare = ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
    with (state / "daemons.log").open("w") as log:
        holder = subprocess.Popen(
            [*unshare, "bash", "-c", START], cwd=state, stdout=log, stderr=log
        )
    first = None
    try:
        wait_until(lambda: (state / "started").exists() or holder.poll(), "the daemons start")
        assert holder.poll() is None, (state / "daemons.log").read_text()
        first = int(Path(f"/proc/{holder.pid}/task/{holder.pid}/children").read_text())
        slurm = Slurm(first)
        wait_until(
            lambda: slurm.ask("sinfo", "-h", "-o", "%T").startswith("idle\n"), f"{state} is idle"
        )
        yield slurm
    finally:
        if first:
            os.kill(first, 9)
        else:
            holder.kill()
        holder.wait()
