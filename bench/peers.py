"""Appends a JSON Lines file of events to one Python audit log, verifies it, and prints the times.

Usage: python3 bench/peers.py waxseal|signet-auth EVENTS FOLDER
Prints null if the package is not installed.
"""

import importlib.metadata
import json
import sys
import time
from pathlib import Path
from typing import Callable

Append = Callable[[dict], object]
Verify = Callable[[], bool]


def waxseal(folder: Path) -> tuple[Append, Verify]:
    from waxseal import AuditLog

    log = AuditLog.open(str(folder / "trail.jsonl"))
    kind = "application/vnd.bench.event+json"
    return lambda event: log.append(payload=event, payload_type=kind), lambda: log.verify().ok


def signet_auth(folder: Path) -> tuple[Append, Verify]:
    from signet_auth import SigningAgent

    agent = SigningAgent.create("bench", signet_dir=str(folder))
    return lambda event: agent.sign("event", params=event), lambda: agent.audit_verify_chain().valid


def measure(name: str, events: list[dict], folder: Path) -> dict | None:
    try:
        version = importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return None
    append, verify = {"waxseal": waxseal, "signet-auth": signet_auth}[name](folder)
    start = time.perf_counter()
    for event in events:
        append(event)
    appended = time.perf_counter()
    if not verify():
        sys.exit(f"{name} does not accept its own log")
    return {
        "version": version,
        "appendMs": 1000 * (appended - start),
        "verifyMs": 1000 * (time.perf_counter() - appended),
    }


if __name__ == "__main__":
    lines = Path(sys.argv[2]).read_text(encoding="utf-8").splitlines()
    print(json.dumps(measure(sys.argv[1], [json.loads(line) for line in lines], Path(sys.argv[3]))))
