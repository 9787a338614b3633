"""Makes the inputs, runs us and our peers in alternation, checks that the results agree, and prints the ratios."""

import os
import socket
import subprocess
import sys
import urllib.parse
from collections.abc import Callable
from pathlib import Path

import jfr_races
import json_races
import pprof_races
from racing import Race, record_until, require_same_self_weights, require_same_total, run, shell


def record_requests(name: str, service: Path, count: int) -> None:
    """The requests go out in batches on one connection, so that the client takes little of the machine."""
    batch = 100
    options = ["--events", "async", "--all-threads", "-o", "/dev/null", "--keep-trace", "part"]
    record = ["trace2speedscope", "record", *options, "--", "dotnet"]
    with subprocess.Popen([*record, str(service)], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        address = urllib.parse.urlsplit(process.stdout.readline().strip())
        assert address.port is not None
        with socket.create_connection((address.hostname, address.port)) as client, client.makefile("rb") as replies:
            for _ in range(count // batch):
                client.sendall(b"GET /ping HTTP/1.1\r\nHost: localhost\r\n\r\n" * batch)
                for _ in range(batch):
                    while replies.readline().strip():
                        pass
    Path("part").rename(name)


def make_perf_data(build: Path) -> None:
    sample = "perf record -q -e cpu-clock -o part"
    workload = f"{build}/native_workload varied {{seconds}}"
    record_until("chains.data", 200, 35, f"{sample} -F 10000 -g {workload}")
    record_until("short-chains.data", 20, 3.5, f"{sample} -F 10000 -g {workload}")
    for name, megabytes in (("plain.data", 20), ("tenth.data", 2)):
        record_until(
            name, megabytes, 1.2 * megabytes, f"{sample} -F 10000 -g {workload.replace(' varied ', ' split ')}"
        )
    record_until("unwound.data", 400, 25, f"{sample} -F 999 --call-graph dwarf {workload}")
    source = Path(__file__).resolve().parents[1] / "workloads/native/workload.cpp"
    compile_again = f"while g++ -std=c++20 -O2 -c {source} -o /dev/null; do :; done"
    compiler = f"{sample} -F 999 --call-graph dwarf timeout {{seconds}} sh -c '{compile_again}' || test $? = 124"
    record_until("compiler.data", 50, 7, compiler)


def make_nettrace(build: Path) -> None:
    workload = f"dotnet {build}/workloads/Workload.dll"
    record = f"trace2speedscope record --all-threads -o /dev/null --keep-trace part -- {workload}"
    record_until("ordinary.nettrace", 3, 3, record + " varied {seconds} 8")
    record_until("restless.nettrace", 100, 35, record + " varied {seconds} 32")
    record_until("steady.nettrace", 100, 100, record + " steady {seconds} 100")
    record_until("short-steady.nettrace", 10, 10, record + " steady {seconds} 100")
    shell("trace2speedscope steady.nettrace -o steady.speedscope.json")


def make_requests(build: Path) -> None:
    if not Path("requests.nettrace").exists():
        record_requests("requests.nettrace", build / "workloads/service/Service.dll", 1_000_000)


def make_missing(recipes: dict[str, str]) -> None:
    for name, recipe in recipes.items():
        if not Path(name).exists():
            shell(recipe)


def make_perf_text(build: Path) -> None:
    perf = f"perf record -q -e cpu-clock -F 10000 -g -o data {build}/native_workload"
    # It ends with a whole sample, since inferno drops one that no blank line follows.
    first_gigabyte = "perf script -i data | head -c 1001M | tac | sed -n '/^$/,$p' | tac >part"
    record_until("large.perf", 1000, 35, perf + " varied {seconds} && " + first_gigabyte)
    make_missing(
        {
            "wide.perf": f"{build}/make_perf_text wide.perf 1000",
            "small.perf": f"{build}/make_perf_text small.perf 100",
            "small.perf.gz": "gzip -k small.perf",
        }
    )


def make_etl(build: Path) -> None:
    make_missing({"large.etl": f"{build}/make_etl large.etl 1000"})


SUMMED = "--all-threads -o ours.json"


def against_ourselves(title: str, ours: str, theirs: str) -> Race:
    return Race(title, ours, "trace2speedscope " + theirs.replace("ours.", "theirs."))


def both_views(name: str, output: str = "-o ours.json") -> Race:
    race = against_ourselves(f"{name}, readable against raw", f"{name} --view readable {output}", f"{name} {output}")
    race.check = lambda: require_same_total("ours.json", "theirs.json")
    return race


def one_core(name: str, output: str) -> Race:
    return against_ourselves(f"{name}, against one thread", f"{name} {output}", f"{name} -j 1 {output}")


def growth(name: str, tenth: str) -> list[Race]:
    jobs = {
        "raw": "{} -o ours.json",
        "readable": "{} --view readable -o ours.json",
        "report": "report {} >ours.txt",
        "page": "{} -o ours.html",
    }
    return [
        against_ourselves(f"{name}, {job}, against a tenth", line.format(name), line.format(tenth))
        for job, line in jobs.items()
    ]


def nettrace_races() -> list[Race]:
    def dotnet_trace(name: str) -> Race:
        theirs = f"dotnet-trace convert {name} --format Speedscope -o theirs"
        return Race(
            name, f"{name} -o ours.json", theirs, lambda: require_same_self_weights(name, "theirs.speedscope.json")
        )

    plain, packed = "steady.nettrace -o ours.json", "steady.nettrace -o ours.json.gz"
    as_many_zeros = "dd if=/dev/zero of=theirs.zeros bs=512K iflag=count_bytes count=$(wc -c <ours.json)"
    return [
        *map(dotnet_trace, ("ordinary.nettrace", "steady.nettrace", "restless.nettrace")),
        Race("restless.nettrace", "restless.nettrace -o ours.json", as_many_zeros),
        against_ourselves("steady.nettrace, gzipped against plain", packed, plain),
        against_ourselves("steady.nettrace, gzipped within a limit", f"{packed} --max-size 50MB", packed),
        against_ourselves("steady.nettrace, gzipped and shrunk", f"{packed} --max-size 10MB", packed),
        against_ourselves("steady.nettrace, shrunk", f"{plain} --max-size 10MB", plain),
        against_ourselves("steady.nettrace, summed", f"steady.nettrace {SUMMED}", plain),
        Race("top of its speedscope file", "top steady.speedscope.json >ours.txt", "wc -l steady.speedscope.json"),
        one_core("steady.nettrace", "-o ours.json"),
        one_core("steady.nettrace", "-o ours.json.gz"),
        *growth("steady.nettrace", "short-steady.nettrace"),
    ]


def request_races() -> list[Race]:
    theirs = "dotnet-trace convert requests.nettrace --format Speedscope -o theirs"
    return [
        Race("requests.nettrace, latency", f"requests.nettrace --metric latency {SUMMED}", theirs),
        both_views("requests.nettrace", SUMMED),
    ]


def perf_text_races() -> list[Race]:
    def collapser(name: str, program: str) -> Race:
        return Race(
            f"{name}, summed",
            f"{name} {SUMMED}",
            f"{program} {name} >theirs.folded",
            lambda: require_same_total("ours.json", "theirs.folded"),
        )

    names = ("wide.perf", "large.perf")
    return [
        *(collapser(name, "inferno-collapse-perf") for name in names),
        collapser("large.perf", "stackcollapse-perf.pl"),
        *(Race(f"{name}, summed", f"{name} {SUMMED}", f"wc -l {name}") for name in names),
        one_core("wide.perf", SUMMED),
        against_ourselves("wide.perf, summed, against a tenth", f"wide.perf {SUMMED}", f"small.perf {SUMMED}"),
        both_views("wide.perf", SUMMED),
        Race("small.perf.gz, summed", f"small.perf.gz {SUMMED}", "gzip -dc small.perf.gz >/dev/null"),
    ]


def perf_data_races() -> list[Race]:
    def perf_script(name: str) -> Race:
        theirs = f"perf script --no-inline -i {name} >theirs.txt"
        return Race(name, f"{name} -o ours.json", theirs, lambda: require_same_total("ours.json", "theirs.txt"))

    return [
        *map(perf_script, ("chains.data", "plain.data", "unwound.data", "compiler.data")),
        *map(both_views, ("unwound.data", "compiler.data")),
        against_ourselves("plain.data, summed, against a tenth", f"plain.data {SUMMED}", f"tenth.data {SUMMED}"),
        *growth("chains.data", "short-chains.data"),
    ]


def etl_races() -> list[Race]:
    return [
        Race("large.etl, summed", f"large.etl {SUMMED}", "cat large.etl >/dev/null"),
        one_core("large.etl", SUMMED),
        both_views("large.etl", SUMMED),
    ]


GROUPS: dict[str, tuple[Callable[[Path], None], Callable[[], list[Race]]]] = {
    "nettrace": (make_nettrace, nettrace_races),
    "requests": (make_requests, request_races),
    "perf": (make_perf_text, perf_text_races),
    "perf.data": (make_perf_data, perf_data_races),
    "etl": (make_etl, etl_races),
    "pprof": (pprof_races.make_inputs, pprof_races.races),
    "json": (json_races.make_inputs, json_races.races),
    "jfr": (jfr_races.make_inputs, jfr_races.races),
}


def main() -> None:
    build, folder, rounds = Path(sys.argv[1]).resolve(), Path(sys.argv[2]), int(sys.argv[3])
    os.environ["PATH"] = f"{build}{os.pathsep}{os.environ['PATH']}"
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    chosen = sys.argv[4:] or list(GROUPS)
    if not GROUPS.keys() >= set(chosen):
        sys.exit(f"The groups are: {', '.join(GROUPS)}")
    for group in chosen:
        make_inputs, races = GROUPS[group]
        make_inputs(build)
        print("\n| Work | Ours | Against | Our share of its time | Of its memory |\n| --- | --- | --- | --- | --- |")
        for race in races():
            run(race, rounds)
    for path in sorted(Path().iterdir()):
        if path.stem not in ("ours", "theirs") and path.stat().st_size > 1e6:
            print(f"{path}: {path.stat().st_size / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
