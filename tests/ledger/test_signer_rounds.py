from ledger import signer
from ledger.signer import Rounds


def test_a_log_that_grows_or_appears_does_not_wait_behind_idle_ones():
    rounds, sizes = Rounds(), dict.fromkeys(range(100), 5)
    first = list(rounds.due(sizes))

    second = list(rounds.due(sizes | {99: 6, 100: 1}))

    assert (first, second) == (list(range(10)), [99, 100, *range(10, 20)])


def test_a_log_whose_signing_failed_is_due_again():
    rounds = Rounds()
    list(rounds.due({1: 5}))
    assert next(rounds.due({1: 6})) == 1

    assert (list(rounds.due({1: 6})), list(rounds.due({1: 6}))) == ([1], [])


def test_a_log_whose_file_could_not_be_written_is_tried_again_without_growing(monkeypatch):
    monkeypatch.setattr(signer, "_RETRY_S", -1)
    rounds, sizes = Rounds(), {1: 5, 2: 5}
    for firm_id in rounds.due(sizes):
        if firm_id == 2:
            rounds.again_soon(firm_id)

    assert (list(rounds.due(sizes)), list(rounds.due(sizes))) == ([2], [])
