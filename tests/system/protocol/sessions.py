"""Sessions, their listings, and bad requests."""

from client import BAD, Code, Driver, batch, pb, refused


def test_sessions_are_created_listed_and_deleted(daemon):
    made = daemon.CreateSession(name="b", options=pb.Options(build=b"make \xff"), token="t")
    assert daemon.CreateSession(name="b", token="t") == made == daemon.GetSession(session="b")
    refused(Code.ALREADY_EXISTS, daemon.CreateSession, name="b")
    daemon.CreateSession(name="a")
    assert [s.name for s in daemon.listing("ListSessions")] == ["a", "b"]
    trial = daemon.StartTrial(session="b").trial
    daemon.DeleteSession(session="b")
    refused(Code.NOT_FOUND, daemon.GetSession, session="b")
    assert daemon.CreateSession(name="b").id != made.id
    refused(Code.ABORTED, daemon.RenewTrial, trial=trial.id)
    assert daemon.listing("ListTrials", session="b") == []


def test_options_change_only_before_work_begins(daemon):
    Driver(daemon, test=b"typo")
    driver = Driver(daemon, test=b"right")
    assert driver.session().options.test == b"right"
    trial = driver.start()
    assert "--test" in refused(Code.FAILED_PRECONDITION, Driver, daemon, test=b"other")
    driver.complete(trial)
    assert "--all" in refused(Code.FAILED_PRECONDITION, Driver, daemon, test=b"right", all=True)


def test_global_numbers_do_not_depend_on_arrival_order(daemon):
    pipelines = [
        pb.Pipeline(key=b"z.o", steps=5),
        pb.Pipeline(key=b"a.out", stage=pb.STAGE_LINK, steps=3),
        pb.Pipeline(key=b"caf\xe9.o", steps=10),
    ]
    for name, order in ("forward", pipelines), ("backward", pipelines[::-1]):
        daemon.CreateSession(name=name)
        trial = daemon.StartTrial(session=name).trial
        for pipeline in order:
            daemon.ClosePipeline(trial=trial.id, pipeline=pipeline)
        daemon.RecordVerdict(trial=trial.id, verdict=BAD)
        listed = [(p.key, p.first_number) for p in daemon.listing("ListPipelines", session=name)]
        assert listed == [(b"caf\xe9.o", 1), (b"z.o", 11), (b"a.out", 16)]


def test_steps_are_listed_in_pages_once_fetched(daemon):
    driver = Driver(daemon)
    trial = driver.start()
    driver.close(trial, b"big.o", steps=80000)
    driver.judge(trial, BAD)
    refused(Code.FAILED_PRECONDITION, daemon.ListSteps, session="s", pipeline=b"big.o")
    refused(Code.NOT_FOUND, driver.start, inspect=b"other.o")
    trial = driver.start(inspect=b"big.o")
    assert (trial.number, trial.only_job, trial.needs_test) == (0, b"big.o", False)
    assert driver.open(trial, b"big.o").report_steps
    daemon.ReportSteps(trial=trial.id, pipeline=b"big.o", steps=batch(1, 80000))
    driver.close(trial, b"big.o", steps=80000)
    assert driver.report(trial).state == pb.Trial.STATE_FINISHED
    assert len(daemon.ListSteps(session="s", pipeline=b"big.o").steps) < 80000
    steps = daemon.listing("ListSteps", session="s", pipeline=b"big.o")
    assert [s.number for s in steps] == list(range(1, 80001))
    assert [(t.number, t.id) for t in driver.log()] == [(1, "")]


def test_steps_under_a_plan_of_the_drivers_own_are_not_listed(daemon):
    driver = Driver(daemon).joined()
    capped = pb.Plan.Override(pipeline=b"a.o", capped=True, ceiling=2)
    driver.complete(driver.start(aside=pb.Plan(detail_pipeline=b"a.o", overrides=[capped])))
    refused(Code.FAILED_PRECONDITION, daemon.ListSteps, session="s", pipeline=b"a.o")


def test_bad_requests_get_the_right_status(daemon):
    driver = Driver(daemon)
    trial = driver.start()
    for name in "", "-a", "a/b", "a\0b", "a" * 101:
        refused(Code.INVALID_ARGUMENT, daemon.CreateSession, name=name)
    assert "\x1b" not in refused(Code.NOT_FOUND, daemon.GetSession, session="\x1b[2J" * 4000)
    refused(Code.ABORTED, daemon.RenewTrial, trial="unknown")
    refused(Code.INVALID_ARGUMENT, daemon.OpenPipeline, trial=trial.id)
    refused(Code.INVALID_ARGUMENT, driver.open, trial, b"")
    refused(Code.INVALID_ARGUMENT, driver.close, trial, b"a.o", steps=1, skippable=2)
    refused(Code.RESOURCE_EXHAUSTED, driver.close, trial, b"a.o", steps=2**63)
    refused(Code.FAILED_PRECONDITION, driver.should_run, trial, b"a.o", 1)
    steps = dict(trial=trial.id, pipeline=b"a.o")
    refused(Code.INVALID_ARGUMENT, daemon.ReportSteps, steps=batch(0, 1), **steps)
    refused(Code.FAILED_PRECONDITION, daemon.ReportSteps, steps=batch(1, 1), **steps)
    refused(Code.INVALID_ARGUMENT, driver.judge, trial, 9)
    refused(Code.INVALID_ARGUMENT, driver.judge, trial, pb.VERDICT_NONE)
    refused(Code.FAILED_PRECONDITION, driver.start, token="other", limit=1)
    refused(Code.RESOURCE_EXHAUSTED, driver.open, trial, b"x" * (5 << 20))
    raw = daemon.channel.unary_unary
    refused(Code.INVALID_ARGUMENT, raw("/bisect.v1.Bisect/GetSession"), b"\xff")
    refused(Code.UNIMPLEMENTED, raw("/bisect.v1.Bisect/Guess"), b"")
    assert driver.complete(trial).verdict == BAD
    refused(Code.OUT_OF_RANGE, driver.start, limit=40)
    refused(Code.ABORTED, driver.open, trial, b"a.o")
