"""The parts that `aaramse serve` runs: the private Postgres cluster, migrations, and the processes."""
