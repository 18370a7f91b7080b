"""What a compiler sees."""

from client import BAD, SKIP, Code, Driver, batch, pb, refused, step


def test_should_run_follows_a_global_limit(daemon):
    driver = Driver(daemon).joined()
    trial = driver.start(limit=10)
    expected = {(b"a.o", n) for n in range(1, 8)} | {(b"b.o", n) for n in range(1, 4)}
    assert driver.build(trial) == expected
    jobs = daemon.GetJobs(trial=trial.id, jobs=[b"a.o", b"b.o", b"unknown"]).jobs
    assert [(bool(j.plan_digest), j.reported) for j in jobs] == [(False, 1), (True, 1), (False, 0)]
    assert driver.judge(trial, BAD).focus.key == b"b.o"


def test_repeated_calls_count_once(daemon):
    driver = Driver(daemon)
    trial = driver.start()
    driver.open(trial, b"a.o")
    assert [driver.should_run(trial, b"a.o", n).number for n in (1, 2, 2, 3)] == [1, 2, 2, 3]
    refused(Code.FAILED_PRECONDITION, driver.should_run, trial, b"a.o", 1)
    assert driver.should_run(trial, b"a.o", 4, required=True) == pb.ShouldRunResponse(run=True)
    driver.close(trial, b"a.o")
    driver.close(trial, b"a.o")
    assert driver.report(trial) == driver.report(trial)
    assert driver.judge(trial, BAD) == driver.judge(trial, BAD) == driver.report(trial)
    refused(Code.ABORTED, driver.judge, trial, SKIP)
    session = driver.session()
    assert (session.steps, session.trials, session.tests, session.compiles) == (3, 1, 1, 3)


def test_reopening_a_pipeline_replaces_its_report(daemon):
    driver = Driver(daemon)
    trial = driver.start()
    driver.build(trial)
    driver.close(trial, b"a.o", steps=2)
    driver.open(trial, b"b.o")
    daemon.crash_and_restart()
    driver.judge(trial, BAD)
    listed = [(p.key, p.steps) for p in daemon.listing("ListPipelines", session="s")]
    assert listed == [(b"a.o", 2), (b"c.o", 12)]


def test_a_pipeline_that_never_closes_shows_where_it_stopped(daemon):
    driver = Driver(daemon, build_is_test=True)
    trial = driver.start()
    assert not trial.needs_test
    driver.open(trial, b"quiet.o")
    driver.open(trial, b"crash.o")
    driver.should_run(trial, b"crash.o", 1)
    driver.should_run(trial, b"crash.o", 2, required=True)
    driver.report(trial, failure=pb.Failure(status=139))
    [stop] = driver.judge(trial, BAD).stops
    assert (stop.pipeline.key, stop.step) == (b"crash.o", step(2, required=True))
    assert driver.session().has_census


def test_a_detail_pipeline_must_send_every_step(daemon):
    driver = Driver(daemon).joined()
    trial = driver.start(inspect=b"a.o")
    driver.open(trial, b"a.o")
    send = dict(trial=trial.id, pipeline=b"a.o")
    daemon.ReportSteps(steps=batch(1, 3), **send)
    refused(Code.FAILED_PRECONDITION, daemon.ReportSteps, steps=batch(5, 3), **send)
    refused(Code.FAILED_PRECONDITION, driver.close, trial, b"a.o", steps=7)
    driver.complete(trial)
    steps = daemon.listing("ListSteps", session="s", pipeline=b"a.o")
    assert [getattr(s.id, "pass") for s in steps] == [b"Pass%d" % n for n in range(1, 8)]


def test_an_unknown_kept_pass_is_refused_with_near_names(daemon):
    driver = Driver(daemon, keep=[b"pass3", b"inlinr"])
    trial = driver.start()
    assert driver.open(trial, b"d.o").report_passes
    daemon.ClosePipeline(trial=trial.id, pipeline=driver.pipeline(b"d.o"), passes=[b"inliner"])
    driver.build(trial)
    daemon.crash_and_restart()
    message = refused(Code.INVALID_ARGUMENT, driver.report, trial)
    assert "--keep 'inlinr'" in message and message.endswith("are inliner"), message
    driver = Driver(daemon, keep=[b"pass3"]).joined()
    assert driver.build(driver.start(limit=0)) == {(key, 3) for key in driver.project}


def test_an_unknown_disabled_rule_is_refused_with_near_names(daemon):
    driver = Driver(daemon, disabled_rules=[b"fold", b"Hoist"])
    trial = driver.start()
    assert driver.open(trial, b"a.o").disabled_rules == [b"fold", b"Hoist"]
    daemon.ClosePipeline(trial=trial.id, pipeline=driver.pipeline(b"a.o"), rules=[b"fold", b"hoist"])
    message = refused(Code.INVALID_ARGUMENT, driver.report, trial)
    assert "--disable-rule 'Hoist'" in message and message.endswith("are hoist"), message


def test_steps_that_the_daemon_counted_may_fill_several_batches(daemon):
    driver = Driver(daemon)
    trial = driver.start()
    driver.close(trial, b"a.o", steps=4100)
    driver.judge(trial, BAD)
    driver.project = {b"a.o": 4100}
    driver.complete(driver.start(inspect=b"a.o"))
    daemon.crash_and_restart()
    steps = daemon.listing("ListSteps", session="s", pipeline=b"a.o")
    assert [getattr(s.id, "pass") for s in steps] == [b"Pass%d" % n for n in range(1, 4101)]
