import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from online_study import eventually

pytestmark = pytest.mark.skipif(sys.platform == "darwin", reason="macOS flushes without os.fsync")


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


def test_nothing_is_acknowledged_after_a_failed_flush_until_a_restart(open_lab, monkeypatch, caplog):
    person = open_lab().enrol()

    def broken_disk(_):
        raise OSError("broken")

    def answer():
        return person.post("/forms/1/phq9/answers", **{"1": "1"}).status_code

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", broken_disk)
        assert answer() == 503
    assert answer() == 503  # although a second fsync would report success
    assert "The disk has failed (broken)" in caplog.text

    person.lab, flushes = open_lab(), []
    monkeypatch.setattr(os, "fsync", flushes.append)
    assert (answer(), len(flushes)) == (204, 1)  # it was stored before, but perhaps not flushed
