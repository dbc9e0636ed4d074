"""Runs the official MCP conformance suite against the firmware in the twin."""

import contextlib
import io
import json
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import node
from support.twin import Twin

SCORED = {"2025-11-25": 30, "2026-07-28": 37}
ALSO = {"2025-11-25": [], "2026-07-28": ["http-header-validation"]}
FIXTURES = Path(__file__).with_name("fixtures.py")


def scored_scenarios(revision):
    """From the suite's own list."""
    package = node.packages() / "node_modules" / "@modelcontextprotocol" / "conformance"
    listing = (package / "requirements" / f"{revision}.yaml").read_text()
    return re.findall(r"^  - (\S+)", re.search(r"^server:\n(.*?)^\S", listing, re.S | re.M)[1], re.M)


def run_suite(revision):
    """For each scenario that counts, what it complained of. One that did not run counts as failed."""
    with Twin(mods=[FIXTURES]) as twin, tempfile.TemporaryDirectory() as out:
        options = ("--url", twin.url, "--requirements", revision, "-o", out)
        command = node.command("conformance", "server", *options)
        # The reports are the verdict, not the exit code: a warning counts as a miss here.
        done = subprocess.run(command, env=node.environment(), capture_output=True, text=True, timeout=600)
        print(done.stderr[-2000:], end="")
        complaints = {}
        for scenario in scored_scenarios(revision) + ALSO[revision]:
            reports = list(Path(out).glob(f"server-{scenario}-20*/checks.json"))
            checks = json.loads(reports[0].read_text()) if reports else []
            complaints[scenario] = [
                f"{check['id']}: {check.get('errorMessage')}"
                for check in checks
                if check["status"] in ("FAILURE", "WARNING")
            ] + ([] if any(check["status"] == "SUCCESS" for check in checks) else ["no check passed"])
    return complaints


def main():
    node.packages()
    # A twin for each revision, since the scenarios of one would use up the streams of the other.
    with contextlib.redirect_stdout(io.StringIO()) as log, ThreadPoolExecutor() as pool:
        outcomes = dict(zip(SCORED, pool.map(run_suite, SCORED), strict=True))
    failed = False
    for revision, complaints in outcomes.items():
        passed = sum(not complaints[scenario] for scenario in scored_scenarios(revision))
        print(f"{revision}: {passed} of {SCORED[revision]} scored scenarios pass")
        for scenario, words in complaints.items():
            if words or scenario in ALSO[revision]:
                print(f"  {scenario}: {'; '.join(words) or 'passes'}")
        failed |= passed != SCORED[revision] or any(complaints.values())
    if failed:
        print(log.getvalue(), end="")
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
