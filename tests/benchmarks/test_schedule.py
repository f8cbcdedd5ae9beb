from statistics import median

from tests.benchmarks.schedule import simulate


def test_half_the_requests_of_hourly_polling_and_no_later():
    tallies = simulate(feeds=100, days=10)
    hourly, adaptive = tallies["hourly"]["all"], tallies["adaptive"]["all"]
    assert len(adaptive.delays) == len(hourly.delays)
    assert adaptive.requests <= hourly.requests / 2
    assert median(adaptive.delays) <= median(hourly.delays)
