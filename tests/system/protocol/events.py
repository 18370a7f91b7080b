"""The Watch stream."""

import itertools

from client import BAD, Code, Driver, pb, refused


def test_a_watcher_resumes_after_kill_9_without_a_gap(daemon):
    driver = Driver(daemon)
    stream = daemon.Watch(session="s")
    assert next(stream).kind == pb.Event.KIND_CREATED
    driver.joined()
    events = list(itertools.islice(stream, 2))
    assert [(e.trial.number, e.trial.verdict) for e in events] == [(1, pb.VERDICT_NONE), (1, BAD)]
    daemon.crash_and_restart()
    conclusion = driver.search()
    session = driver.session()
    stream = daemon.Watch(session="s", after=events[-1].sequence, session_id=session.id)
    events += itertools.islice(stream, session.events - 3)
    assert [e.sequence for e in events] == list(range(2, session.events + 1))
    assert events[-1].conclusion == conclusion and not any(e.trial.id for e in events)
    finished = [e.trial for e in events if e.trial.state == pb.Trial.STATE_FINISHED]
    assert [(t.number, t.verdict) for t in finished] == [(t.number, t.verdict) for t in driver.log()]


def test_a_watch_ends_with_its_session_or_the_daemon(daemon):
    made = daemon.CreateSession(name="s")
    refused(Code.OUT_OF_RANGE, next, daemon.Watch(session="s", after=2))
    stream = daemon.Watch(session="s")
    next(stream)
    daemon.DeleteSession(session="s")
    refused(Code.NOT_FOUND, next, stream)
    daemon.CreateSession(name="s")
    refused(Code.NOT_FOUND, next, daemon.Watch(session="s", session_id=made.id))
    stream = daemon.Watch(session="s")
    next(stream)
    daemon.process.terminate()
    refused(Code.UNAVAILABLE, next, stream)
    daemon.process.wait()
