"""Of `esp32`, the report on the system heap."""

import gc as _gc

HEAP_DATA = 4
HEAP_EXEC = 1


def idf_heap_info(capabilities: int) -> "list[tuple[int, int, int, int]]":
    """The twin has no system heap: this describes what is left of the Python heap, which cannot grow."""
    free = _gc.mem_free()
    return [(free + _gc.mem_alloc(), free, 0, free)]
