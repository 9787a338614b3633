"""Makes the inputs, runs us and our peers in alternation, checks that the results agree, and prints the ratios."""

import os
import socket
import subprocess
import sys
import urllib.parse
from pathlib import Path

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
    for name, megabytes in (("plain.data", 20), ("tenth.data", 2)):
        record_until(
            name, megabytes, 1.2 * megabytes, f"{sample} -F 10000 -g {workload.replace(' varied ', ' split ')}"
        )
    record_until("unwound.data", 400, 25, f"{sample} -F 999 --call-graph dwarf {workload}")
    source = Path(__file__).resolve().parents[1] / "workloads/native/workload.cpp"
    compile_again = f"while g++ -std=c++20 -O2 -c {source} -o /dev/null; do :; done"
    compiler = f"{sample} -F 999 --call-graph dwarf timeout {{seconds}} sh -c '{compile_again}' || test $? = 124"
    record_until("compiler.data", 50, 7, compiler)


def make_other_inputs(build: Path) -> None:
    workload = f"dotnet {build}/workloads/Workload.dll"
    record = f"trace2speedscope record --all-threads -o /dev/null --keep-trace part -- {workload}"
    perf = f"perf record -q -e cpu-clock -F 10000 -g -o data {build}/native_workload"
    record_until("ordinary.nettrace", 3, 3, record + " varied {seconds} 8")
    record_until("restless.nettrace", 100, 35, record + " varied {seconds} 32")
    record_until("steady.nettrace", 100, 70, record + " steady {seconds} 100")
    if not Path("requests.nettrace").exists():
        record_requests("requests.nettrace", build / "workloads/service/Service.dll", 1_000_000)
    # It ends with a whole sample, since inferno drops one that no blank line follows.
    first_gigabyte = "perf script -i data | head -c 1001M | tac | sed -n '/^$/,$p' | tac >part"
    record_until("large.perf", 1000, 35, perf + " varied {seconds} && " + first_gigabyte)
    recipes = {
        "small.perf": "head -n $(($(wc -l <large.perf) / 10)) large.perf >small.perf",
        "small.perf.gz": "gzip -k small.perf",
        "large.etl": f"{build}/make_etl large.etl 1000",
    }
    for name, recipe in recipes.items():
        if not Path(name).exists():
            shell(recipe)


def races() -> list[Race]:
    def dotnet_trace(name: str) -> Race:
        theirs = f"dotnet-trace convert {name} --format Speedscope -o theirs"
        return Race(
            name, f"{name} -o ours.json", theirs, lambda: require_same_self_weights(name, "theirs.speedscope.json")
        )

    def collapser(name: str) -> Race:
        theirs = f"{name} large.perf >theirs.folded"
        return Race(
            "large.perf to folded",
            "large.perf -o ours.folded",
            theirs,
            lambda: require_same_total("ours.folded", "theirs.folded"),
        )

    def both_views(name: str) -> Race:
        return Race(
            f"{name}, readable",
            f"{name} --view readable -o ours.json",
            f"trace2speedscope {name} -o theirs.json",
            lambda: require_same_total("ours.json", "theirs.json"),
        )

    def report(name: str) -> Race:
        return Race(f"{name}, report", f"report {name} >ours.txt", f"trace2speedscope top {name} >theirs.txt")

    def perf_script(name: str) -> Race:
        theirs = f"perf script --no-inline -i {name} >theirs.txt"
        return Race(name, f"{name} -o ours.json", theirs, lambda: require_same_total("ours.json", "theirs.txt"))

    summed = "--all-threads -o ours.json"
    as_many_zeros = "dd if=/dev/zero of=theirs.zeros bs=512K iflag=count_bytes count=$(wc -c <ours.json)"
    return [
        dotnet_trace("ordinary.nettrace"),
        dotnet_trace("steady.nettrace"),
        dotnet_trace("restless.nettrace"),
        Race("restless.nettrace", "restless.nettrace -o ours.json", as_many_zeros),
        *(
            Race(f"{name}, summed", f"{name} {summed}", f"trace2speedscope {name} -o theirs.json")
            for name in ("steady.nettrace", "restless.nettrace")
        ),
        Race(
            "requests.nettrace, latency",
            f"requests.nettrace --metric latency {summed}",
            "dotnet-trace convert requests.nettrace --format Speedscope -o theirs",
        ),
        Race(
            "requests.nettrace, readable",
            f"requests.nettrace --view readable {summed}",
            "trace2speedscope requests.nettrace --all-threads -o theirs.json",
            lambda: require_same_total("ours.json", "theirs.json"),
        ),
        collapser("inferno-collapse-perf"),
        collapser("stackcollapse-perf.pl"),
        Race("large.perf, summed", f"large.perf {summed}", "wc -l large.perf"),
        Race("large.perf, summed, one core", f"large.perf -j 1 {summed}", "wc -l large.perf"),
        Race("large.perf, summed", f"large.perf {summed}", "trace2speedscope small.perf --all-threads -o theirs.json"),
        Race("small.perf.gz, summed", f"small.perf.gz {summed}", "gzip -dc small.perf.gz >/dev/null"),
        *map(perf_script, ("chains.data", "plain.data", "unwound.data", "compiler.data")),
        *map(both_views, ("chains.data", "unwound.data", "compiler.data")),
        Race("chains.data, unwritten", "chains.data -o /dev/null", "perf script --no-inline -i chains.data >/dev/null"),
        Race("plain.data, summed", f"plain.data {summed}", "trace2speedscope tenth.data --all-threads -o theirs.json"),
        Race("large.etl, summed", f"large.etl {summed}", "cat large.etl >/dev/null"),
        *map(both_views, ("steady.nettrace", "restless.nettrace", "large.perf", "large.etl")),
        *map(report, ("steady.nettrace", "restless.nettrace", "large.perf", "large.etl")),
    ]


def main() -> None:
    build, folder, rounds = Path(sys.argv[1]).resolve(), Path(sys.argv[2]), int(sys.argv[3])
    os.environ["PATH"] = f"{build}{os.pathsep}{os.environ['PATH']}"
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    only_perf_data = sys.argv[4:] == ["perf.data"]
    make_perf_data(build)
    if not only_perf_data:
        make_other_inputs(build)
    for path in sorted(Path().iterdir()):
        if path.suffix in (".nettrace", ".data", ".perf", ".gz", ".etl"):
            print(f"{path}: {path.stat().st_size / 1e6:.0f} MB", flush=True)
    print("\n| Work | Ours | Against | Our share of its time | Of its memory |\n| --- | --- | --- | --- | --- |")
    for race in races():
        if ".data" in race.title or not only_perf_data:
            run(race, rounds)


if __name__ == "__main__":
    main()
