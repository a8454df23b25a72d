def pytest_addoption(parser):
    group = parser.getgroup("faults")
    group.addoption("--fault-seed", type=int, default=1, help="Seeds the load, and the long form's choices.")
    group.addoption("--fault-rounds", type=int, default=0, help="The long form: every fault this many times.")
    group.addoption("--fault-broker", choices=("redis", "pgmq"), default="redis")
