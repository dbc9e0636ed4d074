"""`make bench`: prints the figures as Markdown tables."""

import argparse

from bench import library

SECTIONS = {"call": library.headline, "library": library.wide}


def cell(value):
    if value is None:
        return "needs valgrind"
    return f"{value:,}" if isinstance(value, int) else f"{value:,.1f}" if isinstance(value, float) else value


def show(rows):
    heading = next(rows)
    print("| " + " | ".join(heading) + " |\n|---" + "|--:" * (len(heading) - 1) + "|")
    for row in rows:
        print("| " + " | ".join(map(cell, row)) + " |", flush=True)
    print()


def main():
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("sections", nargs="*", help="any of: " + ", ".join(SECTIONS))
    arguments = parser.parse_args()
    for name in arguments.sections or SECTIONS:
        show(SECTIONS[name]())


main()
