"""Damage to sound inputs, of the kinds that take a parser furthest."""

EDGES = (b"\0", b"\x7f", b"\x80", b"\xff", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xe3\x81")


def garbled(generator, data, words=()):
    """`data` after one to three changes. `words` are pieces of its format."""
    data = bytearray(data)
    for _ in range(generator.choice((1, 1, 2, 3))):
        at = generator.randrange(len(data) + 1)
        end = at + generator.choice((0, 1, 1, 2, 8))
        match generator.randrange(8):
            case 0 if at < len(data):
                data[at] ^= 1 << generator.randrange(8)
            case 1:
                del data[at : end + 1]
            case 2:
                del data[max(at, 1) :]
            case 3:
                data[at:end] *= generator.choice((2, 20, 600))
            case 4:
                data[at:end] = generator.choice((generator.randbytes(end - at), generator.choice(EDGES)))
            case _:
                data[at:end] = generator.choice(words or EDGES)
    return bytes(data)
