"""The real mpremote, on the twin's USB serial."""

import subprocess
import sys

import pytest
import serial

from support.twin import Twin


@pytest.fixture(scope="module")
def twin():
    with Twin("basic-sg90", blank=True) as twin:
        yield twin


def mpremote(twin, *arguments):
    command = [sys.executable, "-m", "mpremote", "connect", twin.serial_url, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, timeout=60)
    return done.returncode, done.stdout


def test_files_survive_a_power_cycle_on_littlefs(twin, tmp_path):
    (tmp_path / "sent").write_bytes(bytes(range(256)) * 20)
    assert mpremote(twin, "cp", tmp_path / "sent", ":data")[0] == 0
    twin.fault(power="cycle")
    code = "import os; print(os.statvfs('/')[1:3])"
    assert mpremote(twin, "cp", ":data", tmp_path / "back", "+", "exec", code)[1].endswith(b"(4096, 512)\r\n")
    assert (tmp_path / "back").read_bytes() == (tmp_path / "sent").read_bytes()


def test_an_error_comes_back_with_its_traceback_and_stays_off_the_terminal(twin):
    status, output = mpremote(twin, "exec", "print('hush'); 1 / 0")
    assert status == 1
    assert b'hush\r\nTraceback (most recent call last):\r\n  File "<stdin>", line 1' in output
    assert "hush" not in twin.output()


def test_a_mounted_folder_works_through_binary_stdin_and_stdout(twin, tmp_path):
    (tmp_path / "bytes").write_bytes(b"\x03\n\r\x04" * 3)
    assert mpremote(twin, "mount", tmp_path, "exec", "print(open('bytes', 'rb').read(10).hex())")[1].endswith(
        b"030a0d04030a0d04030a\r\n"
    )


@pytest.mark.parametrize("loop", ["time.sleep(60)", "while True: pass"])
def test_ctrl_c_stops_a_program_and_ctrl_d_starts_main_again(twin, loop):
    main = f"import time\nprint('started')\n{loop}"
    with serial.serial_for_url(twin.serial_url, timeout=30) as port:

        def expect(keys, ending):
            port.write(keys)
            assert port.read_until(ending).endswith(ending)

        expect(b"\x03\x02", b">>> ")
        expect(
            f"file = open('main.py', 'w'); _ = file.write({main!r}); file.close(); 6 * 7\r".encode(),
            b"42\r\n",
        )
        expect(b"\x04", b"MPY: soft reboot\r\nstarted\r\n")
        expect(b"\x03", b"KeyboardInterrupt: \r\n")
        expect(b"import os; os.remove('main.py'); 6 * 7\r", b"42\r\n")
