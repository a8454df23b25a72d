from typing import Any

import psycopg
from django.db.backends.postgresql import base
from psycopg_pool import ConnectionPool

# A machine that vanishes tells Postgres nothing, and its transaction would keep the firm's head locked for hours.
# A limit that the operator has set stands.
_END_STRANDED = """
    SELECT set_config(name, '30s', false) FROM pg_settings
    WHERE name = 'idle_in_transaction_session_timeout' AND setting = '0'
"""


class DatabaseWrapper(base.DatabaseWrapper):
    # Django's stubs lack it.
    pool: ConnectionPool | None

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """One dead connection means that Postgres has restarted, so the rest go with it.

        The pool's own check would try each in turn, with a pause that doubles, until the request timed out.
        """
        connection = super().get_new_connection(conn_params)
        if self.pool:
            try:
                self.pool.check_connection(connection)
            except psycopg.Error:
                self.pool.drain()
                self.pool.putconn(connection)
                return super().get_new_connection(conn_params)
        return connection

    def _configure_connection(self, connection: psycopg.Connection) -> bool:
        """The pool calls it once for each connection that it opens."""
        super()._configure_connection(connection)  # type: ignore[misc]
        connection.execute(_END_STRANDED)
        return True
