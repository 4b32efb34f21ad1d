"""Sets and reads who may use a file."""

import errno
import os
import struct

import pytest


def acl(*entries):
    """Linux's form of an ACL. Each entry is a tag, its permissions, and an id or -1."""
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)


# user::rw-, user:4003:rw-, group::---, mask::rw-, other::---
SHARED_ACL = acl((1, 6, -1), (2, 6, 4003), (4, 0, -1), (16, 6, -1), (32, 0, -1))


def give(path, owner, group, mode):
    if os.geteuid() != 0:
        pytest.skip("only root can make other users' files")
    os.chown(path, owner, group)
    path.chmod(mode)


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except OSError as problem:
        if problem.errno not in (errno.ENOTSUP, errno.EPERM):
            raise
        pytest.skip(f"{name} cannot be set here")


def protection_of(path):
    status = path.stat()
    attributes = {name: os.getxattr(path, name) for name in os.listxattr(path)}
    return status.st_uid, status.st_gid, oct(status.st_mode), attributes
