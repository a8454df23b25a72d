"""A relay on Postgres's Unix socket, which breaks the connections that a rule picks.

It goes by the status that Postgres reports after each exchange, and never by the client's SQL, so it holds for
simple, extended and prepared queries, and for transactions that have no COMMIT.
"""

import select
import socket
import threading
from contextlib import contextmanager, suppress


def never(said):
    return False


class Replies:
    """Follows the server's messages, however they are cut into chunks."""

    def __init__(self):
        self._unread, self._failed = b"", False

    def states(self, chunk):
        """What each exchange that ends in this chunk left: "open", "committed" or "undone"."""
        self._unread += chunk
        found = []
        while len(self._unread) >= 5 and len(self._unread) > (length := int.from_bytes(self._unread[1:5])):
            kind, body, self._unread = (
                self._unread[:1],
                self._unread[5 : length + 1],
                self._unread[length + 1 :],
            )
            if kind == b"E" or (kind, body) == (b"C", b"ROLLBACK\0"):
                self._failed = True
            elif kind == b"Z":
                found.append("open" if body != b"I" else "undone" if self._failed else "committed")
                self._failed = False
        return found


class Relay:
    """Each rule hears all that the client has said in its transaction so far."""

    def __init__(self):
        # Postgres commits, and the client is cut off before it hears so.
        self.loses_reply = never
        # The client is cut off within its transaction, and Postgres hears nothing, as when a machine dies.
        self.strands = never
        # Postgres never hears what was said.
        self.cuts = never

    @contextmanager
    def before(self, path):
        """Takes the socket's place. Connections that are already open do not pass through it."""
        behind = path.with_name("behind")
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(front := path.with_name("front")))
            listener.listen(128)
            behind.unlink(missing_ok=True)
            behind.hardlink_to(path)
            front.replace(path)
            threading.Thread(target=self._accept, args=[listener, behind], daemon=True).start()
            try:
                yield self
            finally:
                self.loses_reply = self.strands = self.cuts = never
                front.hardlink_to(behind)
                front.replace(path)
                listener.shutdown(socket.SHUT_RDWR)

    def _accept(self, listener, behind):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._carry, args=[listener.accept()[0], behind], daemon=True).start()

    def _carry(self, client, behind):
        """It goes on after `before` has ended, so that putting the socket back is not a second fault."""
        said, replies = b"", Replies()
        with client, socket.socket(socket.AF_UNIX) as server, suppress(OSError):
            server.connect(str(behind))
            while True:
                for source in select.select([client, server], [], [])[0]:
                    if not (chunk := source.recv(2**16)):
                        return
                    if source is client:
                        said += chunk
                        if self.cuts(said):
                            return
                        server.sendall(chunk)
                        continue
                    for state in replies.states(chunk):
                        if state == "committed" and self.loses_reply(said):
                            return
                        if state == "open" and self.strands(said):
                            client.close()
                            while server.recv(2**16):
                                pass
                            return
                        said = said if state == "open" else b""
                    client.sendall(chunk)
