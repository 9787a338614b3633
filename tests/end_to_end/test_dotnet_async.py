"""Requests, logical stacks and latency, with a real service on loopback and a client's stopwatch."""

import http.client
import json
import re
import subprocess
import tempfile
import time
import unittest
import urllib.parse
from collections import Counter, defaultdict
from pathlib import Path

from support import PROGRAM, WORKLOADS, needs_dotnet

SERVICE = ["dotnet", str(WORKLOADS / "service" / "Service.dll")]
ROUTES = ["orders/{id}", "run", "all", "stream", "value", "timer", "forget", "loop", "block", "fail", "call"]
ROUNDS = 6


def folded(trace, *options):
    words = [PROGRAM, trace, "--view", "readable", "--format", "folded", "-o", "-", *options]
    lines = subprocess.run(words, capture_output=True, text=True, timeout=300, check=True).stdout.splitlines()
    return Counter({stack: float(weight) for stack, _, weight in (line.rpartition(" ") for line in lines)})


def request_durations(trace):
    """In nanoseconds, by name, in the order of the requests."""
    words = [PROGRAM, trace, "--format", "chromium", "-o", "-"]
    events = json.loads(subprocess.run(words, capture_output=True, timeout=300, check=True).stdout)["traceEvents"]
    edges = [event for event in events if event.get("cat") == "request"]
    starts = {event["id2"]["local"]: event["ts"] for event in edges if event["ph"] == "b"}
    durations = defaultdict(list)
    for end in sorted((event for event in edges if event["ph"] == "e"), key=lambda event: event["ts"]):
        durations[end["name"]].append(1e3 * (end["ts"] - starts[end["id2"]["local"]]))
    return durations


def weight(stacks, pattern):
    return sum(amount for stack, amount in stacks.items() if re.search(pattern, stack))


def under(route):
    return "^GET." + re.escape(f"/{route}") + "(;|$)"


def recorder(folder, options, arguments=()):
    words = [PROGRAM, "record", *options, "--keep-trace", "service.nettrace", "-o", "p.json"]
    return subprocess.Popen(
        [*words, "--", *SERVICE, *arguments], cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )


@needs_dotnet
class Service(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.trace = str(Path(folder.name) / "service.nettrace")
        cls.client_times = defaultdict(list)
        with recorder(folder.name, ["--events", "async,alloc,exceptions", "--providers", "Service-Log"]) as process:
            client = http.client.HTTPConnection(urllib.parse.urlsplit(process.stdout.readline().strip()).netloc)
            # The pings take the time in which the server's own code is compiled.
            for number, route in enumerate(["ping", "ping", *ROUTES * ROUNDS]):
                start = time.perf_counter_ns()
                client.request("GET", f"/{route.format(id=number)}?key=secret")
                client.getresponse().read()
                cls.client_times[route].append(time.perf_counter_ns() - start)
            client.close()
        cls.wall = folded(cls.trace)
        cls.latency = folded(cls.trace, "--metric", "latency")

    def test_latency_is_what_the_client_measured(self):
        durations = request_durations(self.trace)
        errors = []
        for route in ROUTES:
            with self.subTest(route):
                ours, clients = durations[f"GET /{route}"], self.client_times[route]
                self.assertEqual(len(ours), len(clients))
                self.assertAlmostEqual(weight(self.latency, under(route)), sum(ours), delta=1e4)
                errors.append(min(abs(client - own) for own, client in zip(ours, clients, strict=True)))
        # A client also waits for the network and the scheduler, so each route is judged by its least disturbed round.
        self.assertLess(sum(errors), 0.1 * sum(min(self.client_times[route]) for route in ROUTES))

    def test_work_is_under_its_request_and_its_callers(self):
        for route, chain in (
            ("orders/{id}", "Routes.Order;.*Routes.LoadAsync;.*Work.AfterAwait"),
            ("run", "Routes.Run;.*Work.InTask"),
            ("all", "Routes.All;.*Routes.SlowAsync;.*Work.InBranch"),
            ("stream", "Routes.Stream;.*Routes.RowsAsync;.*Work.InProducer"),
            ("stream", "Routes.Stream;[^;]*Work.InConsumer"),
            ("value", "Routes.Value;.*Routes.TickAsync;.*Work.AfterValueTask"),
            ("timer", "Routes.Timer;.*Work.InTimer"),
            ("forget", "Routes.Forget;.*Routes.AuditAsync;.*Work.Forgotten"),
            ("loop", "Routes.Loop;.*Work.InLoop"),
        ):
            with self.subTest(chain):
                everywhere = weight(self.wall, chain.rpartition("*")[2])
                self.assertGreater(weight(self.wall, f"{under(route)}.*{chain}"), 0.9 * everywhere)

    def test_awaits_are_under_the_method_that_awaits(self):
        for route, chain, least_ms in (
            ("orders/{id}", "Log/Query;.*Routes.LoadAsync", 100),
            ("all", "Routes.SlowAsync", 150),
            ("all", "Routes.QuickAsync", 50),
            ("stream", "Routes.RowsAsync", 120),
            ("value", "Routes.TickAsync", 100),
            ("forget", "Routes.Forget", 50),
            ("call", "Routes.Call;.*HTTP.127.0.0.1", 150),
        ):
            with self.subTest(chain):
                awaited = weight(self.latency, rf"{under(route)}.*{chain};\[awaiting\]$")
                self.assertGreater(awaited, 0.8 * ROUNDS * least_ms * 1e6)
        self.assertEqual(weight(self.latency, r"AuditAsync;\[awaiting\]"), 0)
        self.assertLess(weight(self.latency, under("block") + ".*awaiting"), 0.1 * sum(self.client_times["block"]))

    def test_allocations_and_exceptions_have_logical_stacks(self):
        chain = under("fail") + ".*Routes.Fail;.*Routes.ParseAsync;.*Work."
        self.assertEqual(weight(folded(self.trace, "--metric", "exceptions"), chain + "Throw"), ROUNDS)
        self.assertGreater(weight(folded(self.trace, "--metric", "alloc"), chain + "Allocate"), ROUNDS * 0.9e6)

    def test_chains_do_not_grow_or_nest_and_hide_the_query(self):
        for stack in [*self.wall, *self.latency]:
            self.assertLessEqual(stack.count("RepeatAsync"), 2, stack)
            self.assertLessEqual(stack.count("GET"), 1, stack)
            self.assertNotIn("secret", stack)


@needs_dotnet
class Batch(unittest.TestCase):
    def test_a_top_level_task_lasts_as_long_as_its_stopwatch_says(self):
        with tempfile.TemporaryDirectory() as folder:
            with recorder(folder, ["--events", "async"], ["batch"]) as process:
                elapsed = int(process.stdout.readline()) * 1e6
            latency = folded(str(Path(folder) / "service.nettrace"), "--metric", "latency")
        self.assertAlmostEqual(weight(latency, "Batch.RunAsync") / elapsed, 1, delta=0.1)
        self.assertGreater(weight(latency, r"Batch.RunAsync;.*Routes.All;.*Routes.SlowAsync;\[awaiting\]"), 120e6)
