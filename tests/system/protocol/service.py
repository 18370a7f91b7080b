"""Health, metrics, limits, reloading and retention."""

import http.client
import re

import grpc
from client import Code, Driver, connect, pb, refused, wait_for

# Written out, so that they do not depend on our copy of the health service's messages.
SERVING, SERVICE_UNKNOWN = b"\x08\x01", b"\x08\x03"


def test_the_standard_health_service_answers(daemon):
    check = daemon.channel.unary_unary("/grpc.health.v1.Health/Check")
    assert check(b"") == check(b"\x0a\x10bisect.v1.Bisect") == SERVING
    refused(Code.NOT_FOUND, check, b"\x0a\x01x")
    watch = daemon.channel.unary_stream("/grpc.health.v1.Health/Watch")
    assert next(watch(b"\x0a\x01x")) == SERVICE_UNKNOWN
    stream = watch(b"")
    assert next(stream) == SERVING
    daemon.process.terminate()
    refused(Code.UNAVAILABLE, next, stream)
    daemon.process.wait()


def test_metrics_are_served_only_if_configured(daemon):
    assert "metrics" not in daemon.greeting
    daemon.restart_with("[metrics]\nlisten = 127.0.0.1:0\n")
    Driver(daemon).start()
    refused(Code.NOT_FOUND, daemon.GetSession, session="secret")
    scraper = http.client.HTTPConnection(daemon.greeting.split()[-1])
    scraper.request("GET", "/metrics")
    page = scraper.getresponse().read().decode()
    samples = dict(line.split() for line in page.splitlines() if not line.startswith("#"))
    for name in "sessions", "open_trials", "connections":
        assert samples[f"bisectd_{name}"] == "1", page
    assert samples['bisectd_calls_total{method="GetSession",code="NOT_FOUND"}'] == "1"
    assert "secret" not in page
    assert {name.split("{")[0] for name in samples} == set(re.findall(r"# TYPE (\S+)", page))
    scraper.request("GET", "/")
    assert scraper.getresponse().status == 404


def test_each_limit_is_refused_by_its_name(daemon):
    names = "watchers", "sessions", "trials", "counters", "pipelines", "steps"
    daemon.restart_with("[limits]\n" + "".join(f"{name} = 1\n" for name in names))
    driver = Driver(daemon)
    trial = driver.start()
    driver.open(trial, b"a.o")
    driver.should_run(trial, b"a.o", 1)
    daemon.TakeNumbers(session="s", counter="one")
    stream = daemon.Watch(session="s")
    next(stream)
    excesses = [
        lambda: next(daemon.Watch(session="s")),
        lambda: daemon.CreateSession(name="two"),
        lambda: driver.start(token="two"),
        lambda: daemon.TakeNumbers(session="s", counter="two"),
        lambda: driver.open(trial, b"b.o"),
        lambda: driver.should_run(trial, b"a.o", 2),
    ]
    for name, excess in zip(names, excesses):
        assert f"raise {name} under [limits]" in refused(Code.RESOURCE_EXHAUSTED, excess)


def test_a_connection_over_the_limit_is_refused_until_another_leaves(daemon):
    def list_anew():
        with connect() as channel:
            return daemon.method("ListSessions", channel)(pb.ListSessionsRequest())

    def admitted():
        try:
            return list_anew() is not None
        except grpc.RpcError:
            return False

    daemon.restart_with("[limits]\nconnections = 1\n")
    daemon.CreateSession(name="s")
    assert "at most 1 connections" in refused(Code.RESOURCE_EXHAUSTED, list_anew)
    daemon.GetSession(session="s")
    daemon.channel.close()
    wait_for(admitted)


def test_sighup_applies_new_limits_unless_they_are_bad(daemon):
    daemon.restart_with("[limits]\nsessions = 1\n")
    daemon.CreateSession(name="a")
    complaint = daemon.reload("[limits]\nsessions = 9\nsteps = many\n")
    assert "keeping the old settings: conf:3: steps" in complaint
    refused(Code.RESOURCE_EXHAUSTED, daemon.CreateSession, name="b")
    assert "reloaded" in daemon.reload("[limits]\nsessions = 2\n")
    daemon.CreateSession(name="b")
    assert "state-dir takes a restart" in daemon.reload("[daemon]\nstate-dir = other\n")


def test_old_sessions_expire_unless_a_driver_is_at_work(daemon):
    Driver(daemon).start(lease_ms=600000)
    daemon.CreateSession(name="old")
    daemon.restart_with("[daemon]\nretention = 1 second\n")
    assert "'old' expired" in daemon.process.stderr.readline()
    assert [s.name for s in daemon.listing("ListSessions")] == ["s"]
