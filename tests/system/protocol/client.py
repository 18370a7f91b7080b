"""A daemon of the test's own, and a driver whose compilers and bug are made up."""

import os
import pathlib
import shlex
import signal
import subprocess
import time

import bisect_pb2 as pb
import grpc

Code = grpc.StatusCode
GOOD, BAD, SKIP = pb.VERDICT_GOOD, pb.VERDICT_BAD, pb.VERDICT_SKIP
PROJECT = {b"a.o": 7, b"b.o": 20, b"c.o": 12}
METHODS = pb.DESCRIPTOR.services_by_name["Bisect"].methods_by_name


def connect():
    """A channel with a connection of its own."""
    options = [("grpc.use_local_subchannel_pool", 1), ("grpc.enable_http_proxy", 0)]
    return grpc.insecure_channel(os.environ["BISECT_SERVER"], options)


class Daemon:
    """Calling daemon.GetSession(session="s") makes that call."""

    def start(self, *options):
        # DAEMON_UNDER='valgrind -q --error-exitcode=9' checks the daemon's use of memory.
        command = shlex.split(os.environ.get("DAEMON_UNDER", ""))
        command += ["bisectd", "--listen", os.environ["BISECT_SERVER"], "--state-dir", "state"]
        self.process = subprocess.Popen([*command, *options], stderr=subprocess.PIPE, text=True)
        self.greeting = self.process.stderr.readline()
        assert "listening on" in self.greeting, self.greeting
        self.channel = connect()

    def restart_with(self, configuration):
        self.stop()
        pathlib.Path("conf").write_text(configuration)
        self.start("--config", "conf")

    def reload(self, configuration):
        """Returns the line that the daemon logs."""
        pathlib.Path("conf").write_text(configuration)
        self.process.send_signal(signal.SIGHUP)
        return self.process.stderr.readline()

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        print(self.process.communicate()[1], end="")
        self.channel.close()
        return self.process.returncode

    def crash_and_restart(self):
        self.stop(signal.SIGKILL)
        self.start()

    def method(self, name, channel=None):
        reply = getattr(pb, METHODS[name].output_type.name)
        channel = channel or self.channel
        kind = channel.unary_stream if name == "Watch" else channel.unary_unary
        return kind(f"/bisect.v1.Bisect/{name}", lambda m: m.SerializeToString(), reply.FromString)

    def __getattr__(self, name):
        request = getattr(pb, METHODS[name].input_type.name)
        return lambda **fields: self.method(name)(request(**fields), timeout=120)

    def listing(self, name, **fields):
        items = []
        while page := getattr(self, name)(offset=len(items), **fields).ListFields():
            items += page[0][1]
        return items


def run(case):
    daemon = Daemon()
    try:
        daemon.start()
        case(daemon)
    finally:
        status = daemon.stop()
    assert status == 0, f"the daemon ended with status {status}"


def refused(code, call, *arguments, **fields):
    """Returns the status message of a call that must fail."""
    try:
        call(*arguments, **fields)
    except grpc.RpcError as error:
        assert error.code() == code, error
        return error.details()
    raise AssertionError(f"expected {code}")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def step(number, **fields):
    identity = pb.StepId(**{"pass": b"Pass%d" % number}, unit=pb.UNIT_FUNCTION, symbol=b"f")
    return pb.Step(id=identity, **fields)


def batch(first, count):
    zeros = [0] * count
    return pb.StepBatch(
        first_number=first, names=[b"", b"Pass"], symbol=zeros, file=zeros, line=zeros, unit=zeros,
        occurrence=range(first, first + count), change=zeros, flags=zeros, stock_number=zeros,
        **{"pass": [1] * count},
    )


class Driver:
    """Its test fails whenever step `bug` runs."""

    def __init__(self, daemon, name="here", project=PROJECT, bug=(b"b.o", 13), **options):
        self.daemon, self.name, self.project, self.bug = daemon, name, project, bug
        self.compiler = b"madeup 1"
        daemon.CreateSession(name="s", options=pb.Options(**options), join=True)

    def ask(self, token="t", **fields):
        return self.daemon.StartTrial(session="s", driver=self.name, token=token, **fields)

    def start(self, **fields):
        reply = self.ask(**fields)
        assert reply.HasField("trial"), reply
        return reply.trial

    def pipeline(self, key, **fields):
        return pb.Pipeline(key=key, source=key, compiler=self.compiler, **fields)

    def open(self, trial, key):
        return self.daemon.OpenPipeline(trial=trial.id, pipeline=self.pipeline(key))

    def should_run(self, trial, key, number, **fields):
        return self.daemon.ShouldRun(
            trial=trial.id, pipeline=key, step=step(number, **fields), sequence=number
        )

    def close(self, trial, key, **fields):
        self.daemon.ClosePipeline(trial=trial.id, pipeline=self.pipeline(key, **fields))

    def build(self, trial):
        """Returns the steps that ran."""
        ran = set()
        for key, steps in self.project.items():
            if trial.only_job in (b"", key):
                self.open(trial, key)
                ran |= {(key, n) for n in range(1, steps + 1) if self.should_run(trial, key, n).run}
                self.close(trial, key)
        return ran

    def report(self, trial, probe_jobs=(), verdict_follows=False, **build):
        return self.daemon.ReportBuild(
            trial=trial.id, build=pb.Build(compiles=len(self.project), **build),
            probe_jobs=probe_jobs, verdict_follows=verdict_follows,
        )

    def judge(self, trial, verdict):
        return self.daemon.RecordVerdict(trial=trial.id, verdict=verdict, tested=True)

    def complete(self, trial, **build):
        ran = self.build(trial)
        trial = self.report(trial, **build)
        if trial.state == pb.Trial.STATE_OPEN:
            trial = self.judge(trial, BAD if self.bug in ran else GOOD)
        return trial

    def joined(self):
        assert self.complete(self.start()).kind == pb.Trial.KIND_CENSUS
        return self

    def search(self, **build):
        for _ in range(100):
            reply = self.ask()
            if reply.HasField("conclusion"):
                return reply.conclusion
            self.complete(reply.trial, **build)
        raise AssertionError("the search does not end")

    def session(self):
        return self.daemon.GetSession(session="s")

    def log(self):
        return self.daemon.listing("ListTrials", session="s")
