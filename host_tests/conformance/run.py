"""Runs the official MCP conformance suite against the firmware in the twin."""

import json
import re
import subprocess
import sys
import tempfile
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


def run_suite(url, revision):
    """For each scenario that counts, what it complained of. One that did not run counts as failed."""
    with tempfile.TemporaryDirectory() as out:
        command = node.command("conformance", "server", "--url", url, "--requirements", revision, "-o", out)
        subprocess.run(command, env=node.environment(), capture_output=True, timeout=600)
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
    failed = False
    with Twin(mods=[FIXTURES]) as twin:
        for revision, count in SCORED.items():
            complaints = run_suite(twin.url, revision)
            passed = sum(not complaints[scenario] for scenario in scored_scenarios(revision))
            print(f"{revision}: {passed} of {count} scored scenarios pass")
            for scenario, words in complaints.items():
                if words or scenario in ALSO[revision]:
                    print(f"  {scenario}: {'; '.join(words) or 'passes'}")
            failed |= passed != count or any(complaints.values())
    sys.exit(int(failed))


if __name__ == "__main__":
    main()
