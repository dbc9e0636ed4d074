"""HMAC and comparison of secrets. MicroPython has no `hmac` module."""

from hashlib import sha256


def hmac_sha256(key: bytes, message: bytes) -> bytes:
    """RFC 2104."""
    if len(key) > 64:
        key = sha256(key).digest()
    key += bytes(64 - len(key))
    inner = sha256(bytes(byte ^ 0x36 for byte in key))
    inner.update(message)
    return sha256(bytes(byte ^ 0x5C for byte in key) + inner.digest()).digest()


def same(one: bytes, other: bytes) -> bool:
    """Takes a time that says nothing of where they differ."""
    return sha256(one).digest() == sha256(other).digest()
