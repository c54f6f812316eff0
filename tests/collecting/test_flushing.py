import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from online_study import eventually


def test_no_answer_is_acknowledged_before_a_flush_that_began_after_it(lab, tmp_path, monkeypatch):
    person, begun, allowed = lab.enrol(), [], threading.Semaphore(0)

    def slow_disk(file):
        begun.append(os.fstat(file.fileno()).st_ino)
        assert allowed.acquire(timeout=30)

    monkeypatch.setattr(os, "fsync", slow_disk)
    with ThreadPoolExecutor(8) as pool:
        first = pool.submit(person.post, "/forms/1/phq9/answers", **{"1": "1"})
        eventually(lambda: begun)
        others = [pool.submit(person.post, "/forms/1/phq9/answers", **{item: "1"}) for item in "234567"]
        others.append(pool.submit(person.post, "/forms/1/phq9/answers", **{"2": "1"}))  # sent again
        eventually(lambda: len(lab.rows("SELECT * FROM answers WHERE session = 1")) == 7)
        assert not first.done()
        allowed.release()
        assert first.result().status_code == 204
        eventually(lambda: len(begun) == 2)
        assert not any(other.done() for other in others)
        allowed.release()
        assert [other.result().status_code for other in others] == [204] * 7
    assert begun == [(tmp_path / "study.sqlite-wal").stat().st_ino] * 2


def test_a_failed_flush_is_not_acknowledged_and_is_tried_again(lab, monkeypatch):
    person = lab.enrol()

    def broken_disk(_):
        raise OSError("broken")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="broken"):
        patch.setattr(os, "fsync", broken_disk)
        person.post("/forms/1/phq9/answers", **{"1": "1"})
    database = lab.app.state.database
    assert database.flushed < database.committed
    assert person.post("/forms/1/phq9/answers", **{"1": "1"}).status_code == 204
    assert database.flushed == database.committed
