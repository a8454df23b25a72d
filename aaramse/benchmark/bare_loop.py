"""The baseline of verification: decodes, parses and hashes each line of a pack's entries, and checks nothing."""

import io
import json
import sys
import zipfile
from base64 import b64decode
from hashlib import sha256
from typing import Any, cast


def read(pack: str) -> int:
    lines = 0
    with zipfile.ZipFile(pack) as archive, archive.open("entries.jsonl") as member:
        # Buffered as the verifier's is: the archive's own `readline` would flatter the comparison.
        for line in io.BufferedReader(cast(Any, member), 2**16):
            leaf = b64decode(json.loads(line)["leaf"])
            json.loads(leaf)
            sha256(b"\x00" + leaf).digest()
            lines += 1
    return lines


if __name__ == "__main__":
    print(read(sys.argv[1]))
