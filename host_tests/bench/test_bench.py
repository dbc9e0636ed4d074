"""`make bench URL=...`"""

import subprocess
import sys
from pathlib import Path

from support.deploying import TOKEN, Owner
from support.twin import Twin


def test_a_robot_is_timed_with_its_token_and_is_not_moved(tmp_path):
    def bench(token):
        command = [sys.executable, "-m", "bench", "--url", twin.url]
        environment = Owner(tmp_path).environment | {"TOKEN": token}
        return subprocess.run(command, cwd=Path(__file__).parents[1], env=environment, capture_output=True)

    with Twin("cores3-sg90", token=TOKEN) as twin:
        refused, done = bench("wrong"), bench(TOKEN)
        assert (twin.state()["yaw_deg"], twin.state()["torque"]) == (0, False)
    assert refused.returncode and refused.stderr.startswith(b"bench: ") and b"TOKEN=" in refused.stderr
    rows = [line.split(" | ") for line in done.stdout.decode().splitlines()[2:] if line]
    assert {"| `/health`", "| `hello_world`", "| `get_screenshot`"} <= {row[0] for row in rows}
    assert all(0 <= float(row[2]) <= float(row[3]) for row in rows)
