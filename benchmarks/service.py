"""`parallel-cr serve` under load, beside `parallel-cr annotate` on the same abstracts.

python benchmarks/service.py ABSTRACTS [--seconds 300] [--clients 8] [--workers 1]

Each client sends one abstract a request, and every answer must be the command's record. The
command's speed is the mean of a run before and one after, less their start. Memory is that of all
the service's processes, on Linux.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from statistics import quantiles
from tempfile import TemporaryDirectory

COMMAND = [sys.executable, "-c", "from spacy_parallel_cr.cli.main import main; main()"]

N_SAMPLES = 10


def time_command(*arguments: object) -> float:
    started = time.perf_counter()
    subprocess.run([*COMMAND, "annotate", *map(str, arguments)], check=True)
    return time.perf_counter() - started


def measure_command(abstracts: str, *options: str) -> tuple[list[dict], float]:
    """Its records, and its words a second."""
    with TemporaryDirectory() as folder:
        output = Path(folder, "found.jsonl")
        start = time_command("--text", "A neuron.", "--output", output, *options)
        seconds = time_command(abstracts, "--output", output, *options) - start
        records = list(map(json.loads, output.read_bytes().splitlines()))
    return records, sum(len(record["text"].split()) for record in records) / seconds


def measure_memory(pid: int) -> float:
    """In MB, with shared pages counted once."""
    own = int(re.search(r"Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[1])
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = (int(child) for file in lists for child in file.read_text().split())
    return own * 1024 / 1e6 + sum(map(measure_memory, children))


def send(port: int, records: cycle, deadline: float) -> list[tuple[int, float, bool]]:
    """For each request: its words, its seconds, and whether the answer was right."""
    connection, results = HTTPConnection("127.0.0.1", port), []
    while (started := time.perf_counter()) < deadline:
        record = next(records)
        body = json.dumps({"text": record["text"]})
        connection.request("POST", "/annotate", body, {"Content-Type": "application/json"})
        answer = json.load(connection.getresponse())
        is_right = answer.get("concepts") == record["concepts"]
        results.append((len(record["text"].split()), time.perf_counter() - started, is_right))
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("abstracts")
    for name, default in ("seconds", 300), ("clients", 8), ("workers", 1):
        parser.add_argument(f"--{name}", type=int, default=default)
    settings = parser.parse_args()
    workers = "--workers", str(settings.workers)
    records, speed_before = measure_command(settings.abstracts, *workers)
    service = subprocess.Popen([*COMMAND, "serve", "--port", "0", *workers], stderr=subprocess.PIPE)
    try:
        port = int(re.search(rb":(\d+)/", service.stderr.readline())[1])
        started, endless, memory = time.perf_counter(), cycle(records), []
        with ThreadPoolExecutor(settings.clients) as clients:
            task = port, endless, started + settings.seconds
            futures = [clients.submit(send, *task) for _ in range(settings.clients)]
            for _ in range(N_SAMPLES):
                time.sleep(settings.seconds / N_SAMPLES)
                memory.append(measure_memory(service.pid))
            words, waits, verdicts = zip(*(own for some in futures for own in some.result()))
        speed = sum(words) / (time.perf_counter() - started)
    finally:
        service.terminate()
    status, speed_after = service.wait(), measure_command(settings.abstracts, *workers)[1]
    command_speed = (speed_before + speed_after) / 2
    percentiles = quantiles(waits, n=100)
    print(f"The command: {command_speed:,.0f} words/s ({speed_before:,.0f}, {speed_after:,.0f})")
    print(f"The service: {speed:,.0f} words/s, {speed / command_speed:.0%} of that")
    print(f"{len(verdicts):,} requests, {verdicts.count(False)} with an error or another result")
    print(f"Seconds a request: median {percentiles[49]:.2f}, 99th percentile {percentiles[98]:.2f}")
    print("MB over time:", *(f"{own:.0f}" for own in memory))
    print("Exit status:", status)


if __name__ == "__main__":
    main()
