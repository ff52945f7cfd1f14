import threading

from fsmetrics.dashboard.shell import turns


def drawing(queue, log, name, may_end):
    def draw():
        queue.wait()
        queue.wait()  # a page that switches to another keeps its turn
        log.append(f"{name} begins")
        began.set()
        may_end.wait(60)
        log.append(f"{name} ends")

    began, thread = threading.Event(), threading.Thread(target=draw)
    thread.start()
    return thread, began


def test_a_page_waits_for_the_one_before_it(monkeypatch):
    monkeypatch.setattr(turns, "HEAD_START_SECONDS", 60)
    queue, log, may_end = turns.Turns(), [], threading.Event()
    assert drawing(queue, log, "first", may_end)[1].wait(60)
    second, began = drawing(queue, log, "second", may_end)
    assert not began.wait(0.2)
    may_end.set()
    second.join(60)
    assert log == ["first begins", "first ends", "second begins", "second ends"]


def test_a_slow_page_holds_no_one_up():
    queue, log, may_end = turns.Turns(), [], threading.Event()
    for name in ("slow", "second", "third"):
        assert drawing(queue, log, name, may_end)[1].wait(30)
    assert log == ["slow begins", "second begins", "third begins"]
    may_end.set()
