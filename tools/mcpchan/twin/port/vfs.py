"""`vfs` without the PC's own filesystem."""

from vfs import VfsFat, VfsLfs2, mount, umount  # noqa: F401
