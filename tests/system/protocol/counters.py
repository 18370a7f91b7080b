"""Shared counters and guarded actions."""

from client import BAD, GOOD, Code, Driver, pb, refused


def test_counters_give_numbers_and_ranges_within_a_limit(daemon):
    trial = Driver(daemon).start()
    name = dict(session="s", counter="c")
    assert daemon.GetCounter(**name) == pb.Counter(name="c")
    assert daemon.TakeNumbers(**name) == pb.Numbers(first=1, count=1, allowed=1)
    daemon.SetCounterLimit(limited=True, limit=4, **name)
    daemon.crash_and_restart()
    taken = daemon.TakeNumbers(trial=trial.id, counter="c", count=5)
    assert taken == pb.Numbers(first=2, count=5, allowed=3)
    assert daemon.TakeNumbers(**name) == pb.Numbers(first=7, count=1, allowed=0)
    assert daemon.SetCounterLimit(**name) == pb.Counter(name="c", taken=7)
    assert daemon.TakeNumbers(session="s", counter="other").first == 1
    refused(Code.INVALID_ARGUMENT, daemon.TakeNumbers, session="s", counter="a b")
    refused(Code.INVALID_ARGUMENT, daemon.TakeNumbers, trial=trial.id, **name)
    refused(Code.INVALID_ARGUMENT, daemon.TakeNumbers, token="t" * 101, **name)
    daemon.DeleteSession(session="s")
    refused(Code.ABORTED, daemon.TakeNumbers, trial=trial.id, counter="c")
    Driver(daemon)
    assert daemon.TakeNumbers(**name).first == 1


def test_a_repeated_take_counts_once_also_across_kill_9(daemon):
    Driver(daemon)
    requests = [pb.TakeNumbersRequest(session="s", counter="c", token=f"{n // 2}") for n in range(400)]

    def take_all():
        calls = [daemon.method("TakeNumbers").future(request) for request in requests]
        return [call.result().first for call in calls]

    numbers = take_all()
    assert numbers[::2] == numbers[1::2] and sorted(numbers[::2]) == list(range(1, 201))
    daemon.crash_and_restart()
    assert take_all() == numbers
    assert daemon.TakeNumbers(session="s", counter="c").first == 201


def test_actions_are_searched_even_if_asked_about_twice_at_once(daemon):
    driver = Driver(daemon)
    keys = [b"action %02d" % n for n in range(20)] * 2
    while (reply := driver.ask()).HasField("trial"):
        asked = [pb.OpenPipelineRequest(trial=reply.trial.id, pipeline=pb.Pipeline(key=k)) for k in keys]
        answers = [call.result().run for call in map(daemon.method("ShouldAct").future, asked)]
        assert answers[:20] == answers[20:]
        if driver.report(reply.trial).state == pb.Trial.STATE_OPEN:
            driver.judge(reply.trial, BAD if answers[13] else GOOD)
    [culprit] = reply.conclusion.culprits
    assert (culprit.step.id.symbol, culprit.number) == (b"action 13", 14)
