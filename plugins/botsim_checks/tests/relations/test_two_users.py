"""Two users at once get what each gets alone."""

import pytest
from aiohttp import web


@pytest.fixture
def Shared(Florist):
    class SharedBot(Florist):
        """Has one variable for the flower of all users."""

        def keep(self, order, flower):
            super().keep(order, flower)
            self.last = flower or getattr(self, "last", None)

        def recall(self, order):
            return self.last

    return SharedBot


@pytest.fixture
def over_http(serve):
    def flags(bot):
        async def handle(request):
            body = await request.json()
            return web.json_response({"messages": bot(body["session"], body["text"])})

        return f"--set=client.url={serve(handle)}"

    return flags


@pytest.mark.parametrize("concurrency", [1, 16])
def test_a_global_variable_is_one_error(run, Shared, concurrency):
    result = run(Shared(), "--concurrency", concurrency)
    assert (result.code, result.causes) == (1, [("users_mixed", "error")])
    assert 'the other\'s value for "flower"' in result.findings[0]["message"]


@pytest.mark.parametrize("flags", [("--concurrency", 1), ("--concurrency", 2, "--workers", 2)])
def test_it_is_found_over_http_too(run, Shared, over_http, flags):
    result = run(None, over_http(Shared()), *flags)
    assert (result.code, result.causes) == (1, [("users_mixed", "error")])


def test_the_two_take_turns_and_each_is_an_episode(run, Florist):
    result = run(bot := Florist(), "--concurrency", 1)
    first, second = bot.heard[-2:]
    assert first != second
    assert bot.heard[-6:] == [first, second] * 3 or bot.heard[-4:] == [first, second] * 2
    assert len(set(bot.heard)) == len(result.episodes)


@pytest.mark.parametrize("seed", [0, 1])
def test_wordings_by_chance_and_numbered_orders_are_not_blamed(run, Florist, over_http, seed):
    result = run(None, over_http(Florist()), "--seed", seed)
    assert (result.code, result.causes) == (0, [])
    assert result.episodes["together-1a"]["outcome"] == "passed"


def test_a_value_that_is_wrong_for_a_single_user_too_is_not_put_down_to_the_other(run, Florist):
    class Fixed(Florist):
        def recall(self, order):
            return "roses"

    assert {cause for cause, _ in run(Fixed()).causes} == {"entity_wrong"}


def test_a_bot_that_forgets_all_but_its_newest_user_is_named(run, Florist):
    class Single(Florist):
        def is_request(self, text):
            if asked := super().is_request(text):
                self.sessions.clear()
            return asked

    result = run(Single())
    assert result.code == 1
    assert ("users_mixed", "warning") in result.causes


def test_a_client_for_one_user_at_a_time_gets_no_second(run, Shared):
    result = run(Shared(), "--set=client.concurrency=1")
    assert (result.code, result.causes) == (0, [])


def test_a_replay_plays_both_users(run, Shared, botsim):
    finding = run(Shared()).findings[0]
    assert "Now: failed" in botsim("replay", "run", finding["id"]).out


def test_a_bot_that_runs_out_and_offers_what_another_user_chose(run, Florist):
    class SoldOut(Florist):
        def __call__(self, session, text):
            replies = super().__call__(session, text)
            if len(replies) > 1 and self.heard[-2] != session and self.heard[-3] == session:
                own = self.sessions[session]["flower"]
                others = sorted({"roses", "tulips", "daffodils"} - {own})
                return [f"Those are sold out. I still have {' and '.join(others)}."]
            return replies

    result = run(SoldOut(), "--concurrency", 1)
    assert "sold out" in str(result.episodes["together-1a"])
    assert ("users_mixed", "error") not in result.causes
