"""How much of the heap is free."""

import gc
import sys

from ondemand import SMALL_HEAP, drop_idle


def has_room(size: int) -> bool:
    """Whether `size` bytes are free, or can be freed."""
    if SMALL_HEAP and sys.platform == "esp32":
        import esp32

        # `mem_free` counts the system's largest block, but a heap that grows into that starves Wi-Fi.
        size += max([area[2] for area in esp32.idf_heap_info(esp32.HEAP_DATA)])
    if gc.mem_free() >= size:
        return True
    drop_idle()
    gc.collect()
    return gc.mem_free() >= size
