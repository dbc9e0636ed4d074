"""Takes the heap in its setup, and keeps it."""

hoard = None


def setup(server, robot):
    global hoard

    @server.tool("Keeps the hoard alive")
    def greedy():
        return "Mine"

    try:
        while True:
            hoard = (hoard,)
    except MemoryError:
        pass
