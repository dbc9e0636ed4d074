"""Code that is loaded for a job gives its memory back."""

import textwrap

from support.programs import run_micropython

START = """
import asyncio, gc, sys
from ondemand import borrow, drop_idle
from robot import spawn

def module(name, text):
    with open(name + ".py", "w") as file:
        file.write(text)

def used():
    drop_idle()
    gc.collect()
    return gc.mem_alloc()

sys.path.append("")
module("heavy", "import asyncio\\nballast = bytes(20000)\\nasync def wait():\\n await asyncio.sleep_ms(20)")
"""


def run(body, heap_kib=150):
    return run_micropython(START + textwrap.dedent(body), ["robot.tasks"], heap_kib).split()


def test_borrowers_share_a_copy_that_goes_when_the_last_is_done():
    shared, during, after = run("""
        def both():
            with borrow("heavy") as one:
                drop_idle()
                with borrow("heavy") as other:
                    print(one is other, used() - before)
        before = used()
        both()
        print(used() - before)
    """)
    assert shared == "True" and int(during) > 20000 and int(after) < 2000


def test_an_import_that_runs_out_of_memory_leaves_no_half_module():
    assert run("""
        module("greedy", "import __main__\\nfirst = bytes(__main__.size)\\nlast = 'whole'")
        for size in (1 << 24, 1):
            try:
                with borrow("greedy") as greedy:
                    print(greedy.last)
            except MemoryError:
                print("failed")
    """) == ["failed", "whole"]


def test_a_task_that_has_ended_or_was_cancelled_keeps_no_borrowed_code():
    growths = run("""
        def begin():
            with borrow("heavy") as heavy:
                return spawn(heavy.wait())
        async def main():
            before = used()
            for cancel in (False, True):
                task = begin()
                await asyncio.sleep_ms(1)
                if cancel:
                    task.cancel()
                await asyncio.sleep_ms(50)
                print(used() - before)
        asyncio.run(main())
    """)
    assert [int(growth) < 3000 for growth in growths] == [True, True]
