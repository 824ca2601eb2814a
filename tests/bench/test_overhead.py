from sira.bench.overhead import Scenario, measure


def test_both_agents_take_the_scripted_steps_and_ours_sends_less():
    scenario = Scenario("one of each", 50, ["field", "button", "link"])
    ours, theirs = measure("adaptive", scenario), measure("browser-use", scenario)
    assert ours.requests == theirs.requests == 5  # three steps, the finish, and each one's check of its result
    assert (ours.images, theirs.images > 0) == (0, True)
    assert ours.characters < theirs.characters / 4
