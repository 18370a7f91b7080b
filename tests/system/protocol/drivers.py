"""Trials, verdicts and the search."""

import hashlib
import os
import random

import grpc
import subprocess

from client import BAD, GOOD, PROJECT, SKIP, Code, Driver, pb, refused, wait_for

OPEN, FINISHED = pb.Trial.STATE_OPEN, pb.Trial.STATE_FINISHED
ABANDONED, RETRACTED = pb.Trial.STATE_ABANDONED, pb.Trial.STATE_RETRACTED


def expect_the_bug(conclusion):
    assert conclusion.status == pb.Conclusion.STATUS_FOUND, conclusion
    [culprit] = conclusion.culprits
    assert (culprit.pipeline.key, culprit.step.number, culprit.number) == (b"b.o", 13, 20)
    assert getattr(culprit.step.id, "pass") == b"Pass13"


def test_a_whole_search_finds_the_culprit(daemon):
    driver = Driver(daemon)
    conclusion = driver.search()
    expect_the_bug(conclusion)
    session, log = driver.session(), driver.log()
    assert session.conclusion == conclusion and not session.HasField("progress")
    assert [t.number for t in log] == list(range(1, session.trials + 1))
    assert session.tests == sum(t.tested for t in log)
    assert Driver(daemon, "late").ask().conclusion == conclusion
    assert driver.complete(driver.start(restore=pb.Empty())).verdict == pb.VERDICT_NONE
    assert driver.log() == log


def test_a_search_goes_on_across_restarts(daemon):
    driver = Driver(daemon)
    while (reply := driver.ask()).HasField("trial"):
        driver.complete(reply.trial)
        daemon.crash_and_restart()
    expect_the_bug(reply.conclusion)


def test_two_drivers_share_a_search(daemon):
    drivers = [Driver(daemon, name) for name in ("one", "two")]
    for driver, trial in [(d, d.start(lease_ms=600000)) for d in drivers]:
        assert driver.complete(trial).kind == pb.Trial.KIND_CENSUS
    shared_rounds = 0
    while not drivers[0].session().HasField("conclusion"):
        replies = [(d, d.ask(lease_ms=600000)) for d in drivers]
        busy = [(d, r.trial) for d, r in replies if r.HasField("trial")]
        assert busy
        if len(busy) == 2:
            # Only a confirmation is worth running twice.
            repeated = all(trial.kind == pb.Trial.KIND_CONFIRM for _, trial in busy)
            assert repeated or busy[0][1].plan != busy[1][1].plan
            shared_rounds += not repeated
        for driver, trial in reversed(busy):
            driver.complete(trial)
    assert shared_rounds
    expect_the_bug(drivers[1].search())


def test_a_verdict_is_reused_only_where_allowed(daemon):
    project = {b"%02d.o" % n: 1 for n in range(16)} | {b"b.o": 20}
    driver = Driver(daemon, project=project)
    tested = {}
    while (reply := driver.ask()).HasField("trial"):
        bad = driver.bug in driver.build(reply.trial)
        trial = driver.report(reply.trial, fingerprint=hashlib.md5(bytes([bad])).digest())
        if trial.may_reuse and bad in tested:
            assert (trial.state, trial.reused_from, trial.tested) == (FINISHED, tested[bad], False)
            assert trial.verdict == (BAD if bad else GOOD)
        elif trial.needs_test:
            assert trial.state == OPEN
            tested[bad] = driver.judge(trial, BAD if bad else GOOD).number
    assert any(t.reused_from for t in driver.log())
    assert reply.conclusion.culprits[0].step.number == 13
    assert daemon.UndoVerdict(session="s").number == max(tested.values())


def test_the_conclusion_lists_what_was_left_out(daemon):
    driver = Driver(daemon, project=PROJECT | {b"conftest.o": 1})
    assembly = pb.LeftOut(what=b"start.s", why=b"assembly")
    driver.complete(driver.start(), probe_jobs=[b"conftest.o"], left_out=[assembly, assembly])
    assert driver.session().pipelines == 3
    daemon.crash_and_restart()
    driver.project[b"new.o"] = 1
    assert [entry.what for entry in driver.search().left_out] == [b"start.s", b"new.o"]
    daemon.UndoVerdict(session="s", number=1)
    many = [pb.LeftOut(what=b"%0100d" % n) for n in range(15000)]
    conclusion = driver.search(left_out=many)
    assert conclusion.ByteSize() < 1 << 20 and b"more" in conclusion.left_out[-1].what


def test_a_new_token_abandons_the_open_trial(daemon):
    driver = Driver(daemon)
    first = driver.start()
    assert driver.start() == first
    second = driver.start(token="other")
    refused(Code.ABORTED, driver.open, first, b"a.o")
    daemon.AbandonTrial(trial=second.id)
    daemon.AbandonTrial(trial=second.id)
    assert [t.state for t in driver.log()] == [ABANDONED, ABANDONED]


def test_a_lease_runs_out_also_after_a_restart(daemon):
    lasting = Driver(daemon, "lasting").start(lease_ms=600000)
    driver = Driver(daemon)
    trial = driver.start(lease_ms=50)
    wait_for(lambda: driver.session().open_trials == 1)
    refused(Code.ABORTED, daemon.RenewTrial, trial=trial.id)
    driver.start(lease_ms=1000)
    daemon.crash_and_restart()
    wait_for(lambda: driver.session().open_trials == 1)
    daemon.RenewTrial(trial=lasting.id)
    assert [t.state for t in driver.log()] == [OPEN, ABANDONED, ABANDONED]


def test_undo_retracts_a_verdict_and_what_followed(daemon):
    driver = Driver(daemon).joined()
    before = driver.session().progress
    wrong = driver.judge(driver.start(limit=30), GOOD)
    driver.complete(driver.start(limit=35))
    driver.start()
    assert daemon.UndoVerdict(session="s", number=wrong.number).state == RETRACTED
    assert [t.state for t in driver.log()] == [FINISHED, RETRACTED, RETRACTED, ABANDONED]
    assert driver.session().progress == before
    expect_the_bug(driver.search())
    daemon.UndoVerdict(session="s", number=wrong.number)
    assert driver.session().HasField("conclusion")
    refused(Code.FAILED_PRECONDITION, daemon.UndoVerdict, session="s", number=4)
    refused(Code.NOT_FOUND, daemon.UndoVerdict, session="s", number=999)
    daemon.UndoVerdict(session="s", number=1)
    daemon.crash_and_restart()
    assert not driver.session().has_census and driver.session().trials == 0
    refused(Code.FAILED_PRECONDITION, daemon.UndoVerdict, session="s")
    expect_the_bug(driver.search())


def test_bisectctl_undoes_the_verdict_that_came_last_and_says_what_else_ends(daemon):
    slow, quick = Driver(daemon, "slow").joined(), Driver(daemon, "quick").joined()
    first, second = slow.start(limit=5), quick.start(limit=30)
    quick.judge(second, BAD)
    slow.judge(first, GOOD)
    unfinished = quick.start(limit=20)
    said = subprocess.run(["bisectctl", "undo", "s"], check=True, capture_output=True, text=True)
    assert [t.state for t in slow.log()[2:]] == [RETRACTED, FINISHED, ABANDONED]
    assert f"verdict of trial {first.number} is retracted" in said.stderr
    assert f"Trial {unfinished.number} was still open" in said.stderr


def test_a_check_of_stock_options_counts_once_and_goes_with_an_undone_verdict(daemon):
    driver = Driver(daemon)
    check = pb.StockCheck(pipeline=b"b.o", options=b"-fno-x", verdict=GOOD, tests=2, driver="d")
    refused(Code.FAILED_PRECONDITION, daemon.RecordStockCheck, session="s", check=check)
    driver.search()
    tests = driver.session().tests
    refused(Code.INVALID_ARGUMENT, daemon.RecordStockCheck, session="s")
    daemon.RecordStockCheck(session="s", check=check)
    daemon.crash_and_restart()
    daemon.RecordStockCheck(session="s", check=check)
    assert driver.session().tests == tests + 2
    assert list(driver.session().conclusion.culprits[0].stock_checks) == [check]
    daemon.UndoVerdict(session="s")
    assert driver.session().tests == tests + 2
    assert not driver.search().culprits[0].stock_checks


def test_a_skipped_census_is_no_census(daemon):
    driver = Driver(daemon)
    assert driver.judge(driver.start(), SKIP).state == FINISHED
    assert not driver.session().has_census
    assert driver.joined().session().steps == 39


def test_undoing_a_skipped_census_undoes_the_real_one_too(daemon):
    driver = Driver(daemon)
    skipped = driver.judge(driver.start(), SKIP)
    driver.joined()
    daemon.UndoVerdict(session="s", number=skipped.number)
    assert not driver.session().has_census
    expect_the_bug(driver.search())


def test_a_driver_whose_build_differs_cannot_join(daemon):
    def refusal(driver, **build):
        return refused(Code.FAILED_PRECONDITION, driver.complete, driver.start(), **build)

    early = Driver(daemon, "early", {b"a.o": 7})
    early_trial = early.start()
    early.build(early_trial)
    early.report(early_trial)
    first = Driver(daemon)
    first.complete(first.start(), sources_digest=b"1" * 16)
    assert "'b.o' was not compiled" in refused(Code.FAILED_PRECONDITION, early.judge, early_trial, BAD)
    assert "'c.o' has 13 steps" in refusal(Driver(daemon, "x", PROJECT | {b"c.o": 13}))
    assert "'d.o' is not in" in refusal(Driver(daemon, "x", PROJECT | {b"d.o": 1}))
    assert "sources differ" in refusal(Driver(daemon, "x"), sources_digest=b"2" * 16)
    assert "--flaky" in refusal(Driver(daemon, "x", bug=None))
    other = Driver(daemon, "x")
    other.compiler = b"madeup 2"
    assert "madeup 2, not madeup 1" in refusal(other)
    refused(Code.FAILED_PRECONDITION, other.start, limit=3)
    assert first.session().open_trials == 0
    assert Driver(daemon, "x").joined().start().kind != pb.Trial.KIND_CENSUS


def test_failed_builds_agree_on_the_pipelines_that_both_reached(daemon):
    one = Driver(daemon, "one", {b"a.o": 7, b"b.o": 20}, build_is_test=True)
    two = Driver(daemon, "two", {b"b.o": 20, b"c.o": 12}, build_is_test=True)
    for driver, trial in [(d, d.start()) for d in (one, two)]:
        assert driver.complete(trial, failure=pb.Failure(status=2)).verdict == BAD
    assert one.session().steps == 27


def meddle(daemon, driver, dice):
    """Does one thing that a careless person might, which the daemon may refuse."""
    want = dice.choice([{}] * 6 + [{"limit": dice.randrange(9)}, {"inspect": b"b.o"}, {"restore": {}}])
    action = dice.choice(["complete"] * 4 + ["judge"] * 2 + ["start", "abandon", "undo"])
    if action == "undo":
        daemon.UndoVerdict(session="s", number=dice.randrange(len(driver.log()) + 1))
    elif (reply := driver.ask(token=dice.choice("ttu"), **want)).HasField("trial"):
        if action == "complete":
            driver.complete(reply.trial)
        elif action == "judge":
            driver.judge(reply.trial, dice.choice([GOOD, BAD, SKIP, SKIP]))
        elif action == "abandon":
            daemon.AbandonTrial(trial=reply.trial.id)


def test_any_order_of_calls_leaves_a_sound_session(daemon):
    """WALKS makes it longer."""
    for seed in range(int(os.environ.get("WALKS", 4))):
        print("seed", seed)
        dice = random.Random(seed)
        small = dict(project={b"a.o": 2, b"b.o": 5, b"c.o": 0}, bug=(b"b.o", 3), all=seed % 2)
        drivers = [Driver(daemon, name, **small) for name in ("one", "two")]
        for _ in range(40):
            try:
                meddle(daemon, dice.choice(drivers), dice)
            except grpc.RpcError as error:
                assert error.code() not in (Code.INTERNAL, Code.UNAVAILABLE), error
            session, log = drivers[0].session(), drivers[0].log()
            judged = [t for t in log if t.state == FINISHED and t.verdict in (GOOD, BAD)]
            assert session.has_census == any(t.kind == pb.Trial.KIND_CENSUS for t in judged)
        daemon.crash_and_restart()
        assert (drivers[0].session(), drivers[0].log()) == (session, log)
        for trial in log:
            if trial.state == FINISHED:
                daemon.UndoVerdict(session="s", number=trial.number)
        for driver in drivers:
            daemon.AbandonTrial(trial=driver.start(token="last").id)
        assert [culprit.number for culprit in drivers[0].search().culprits] == [5]
        daemon.DeleteSession(session="s")
