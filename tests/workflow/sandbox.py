"""Private mounts and a private one-node Slurm, which vanish with the test."""

import os
import shlex
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.workflow.runs import call


def require(*programs):
    """Skip without root, namespaces and the programs."""
    able = os.geteuid() == 0 and all(map(shutil.which, ("unshare", "nsenter", "ip", *programs)))
    if not able or subprocess.run(["unshare", "--net", "--mount", "true"], check=False).returncode:
        pytest.skip(f"needs root, Linux namespaces and {', '.join(('ip', *programs))}")


@contextmanager
def sandbox(script):
    """Run a shell script in new namespaces, with only a loopback network.

    Yields a function that turns a folder into the start of a command that runs in there too.
    """
    whole = f"ip link set lo up\n{script}\necho ready\nread -r _"
    spaces = ["--net", "--mount", "--pid"]
    command = ["unshare", *spaces, "--fork", "--kill-child", "--mount-proc", "bash", "-ec", whole]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline() == b"ready\n"
        files = Path(f"/proc/{holder.pid}/ns")
        enter = [f"--net={files}/net", f"--mount={files}/mnt", f"--pid={files}/pid_for_children"]
        yield lambda folder: ["nsenter", *enter, "env", "--chdir", str(folder)]


def slurm_settings(state):
    host = socket.gethostname().split(".")[0]
    return {
        "ClusterName": "test",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmUser": "root",
        "StateSaveLocation": state,
        "SlurmdSpoolDir": state / "spool",
        "SlurmctldPidFile": state / "slurmctld.pid",
        "SlurmdPidFile": state / "slurmd.pid",
        "SlurmctldLogFile": state / "slurmctld.log",
        "SlurmdLogFile": state / "slurmd.log",
        "ProctrackType": "proctrack/linuxproc",  # needs no control groups
        "MailProg": shutil.which("true"),
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU_Memory",
        "SchedulerParameters": "sched_interval=1,batch_sched_delay=0",
        "SlurmdParameters": "config_overrides",
        "KillWait": 2,
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=12000",
        "PartitionName": "test Nodes=ALL Default=YES",
    }


@contextmanager
def slurm(state):
    """A sandbox with Slurm running, from its usual folders, which private ones cover."""
    require("slurmctld", "slurmd", "sbatch", "munged")
    (state / "etc").mkdir(parents=True)
    lines = [f"{key}={value}\n" for key, value in slurm_settings(state).items()]
    (state / "etc/slurm.conf").write_text("".join(lines))
    script = f"""
        ip address add 127.0.0.2/8 dev lo  # the resolver wants an address besides 127.0.0.1
        cd {shlex.quote(str(state))}
        mount --bind etc /etc/slurm
        mkdir -p /run/munge
        for folder in /etc/munge /run/munge /var/lib/munge /var/log/munge; do
            mount -t tmpfs -o mode=755 none $folder
        done
        {{ mungekey --create; munged --force; slurmctld; slurmd; }} >&2
        for try in $(seq 100); do [ "$(sinfo -h -o %t)" = idle ] && break; sleep 0.2; done
    """
    with sandbox(script) as inside:
        assert call(state, *inside(state), "sinfo", "-h", "-o", "%t").strip() == "idle"
        yield inside
