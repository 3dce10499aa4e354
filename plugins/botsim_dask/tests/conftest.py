import os
import subprocess
import sys
from contextlib import suppress

import distributed
import pytest
from rig import until


class Cluster:
    """A scheduler and workers, each a process with a working folder of its own."""

    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], []
        self.log = folder / "log.txt"
        file = folder / "scheduler.json"
        self.start("scheduler", "--port=0", "--no-dashboard", f"--scheduler-file={file}")
        until(file.exists)
        self.client = distributed.Client(scheduler_file=str(file), set_as_default=False)
        self.address = self.client.scheduler.address
        self.flags = ["--set=executor.name=dask", f"--set=executor.address={self.address}"]

    def start(self, *args):
        loopback = ["--host=127.0.0.1", "--dashboard-address=127.0.0.1:0"]
        with self.log.open("a") as log:
            command = [sys.executable, "-m", "dask", *args, *loopback]
            process = subprocess.Popen(command, cwd=self.folder, stderr=log, start_new_session=True)
        self.processes.append(process)
        return process

    def fill(self, size):
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        until(lambda: len(self.client.nthreads()) == len(self.workers))
        while len(self.workers) < size:
            self.workers.append(self.start("worker", self.address, "--nthreads=1", "--no-nanny"))
        until(lambda: len(self.client.nthreads()) == size)

    def stop(self):
        self.client.close()
        for process in self.processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, 9)
            process.wait()


@pytest.fixture(scope="module")
def standing_cluster(tmp_path_factory):
    cluster = Cluster(tmp_path_factory.mktemp("cluster"))
    yield cluster
    cluster.stop()


@pytest.fixture
def cluster(standing_cluster):
    standing_cluster.fill(2)
    return standing_cluster
