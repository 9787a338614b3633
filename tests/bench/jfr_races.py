"""A Flight Recorder file of 100 MB, against the JDK's `jfr print`."""

import shutil
from pathlib import Path

from racing import Race, record_until, shell

WORKLOAD = Path(__file__).resolve().parents[1] / "workloads/java/Workload.java"


def make_inputs(build: Path) -> None:
    if shutil.which("javac") is None or Path("java.jfr").exists():
        return
    shell(f"javac -d classes '{WORKLOAD}'")
    # Without allocation buffers every object is an event, so the file fills in seconds.
    events = "settings=profile,jdk.ObjectAllocationOutsideTLAB#enabled=true"
    java = f"java -cp classes -XX:-UseTLAB -XX:StartFlightRecording=filename=part,{events}"
    record_until("java.jfr", 100, 3, java + " Workload varied $(printf %.0f {seconds}e3)")


def races() -> list[Race]:
    if not Path("java.jfr").exists():
        return []
    # The peer's text would take gigabytes, and the time to store it is not the peer's.
    return [Race("JFR, 100 MB", "java.jfr --metric alloc -o ours.folded", "jfr print java.jfr > /dev/null")]
