"""A monitor as a shared library."""

import os
import pickle
import shutil
from pathlib import Path

import pytest
from specs import FILES, ROOT, TIMED

from pydejavu import EventError, LinkError, Monitor

SPEC = f"{FILES}\n{TIMED}\nprop covered : Forall x . (audit -> P open(x))"


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    monitor = Monitor(directory=tmp_path_factory.mktemp("build"))
    crate = monitor.synthesize_monitor(SPEC)
    # The same versions as here, built where the next run finds them again.
    shutil.copy(ROOT / "Cargo.lock", crate)
    target = os.environ.get("CARGO_TARGET_DIR", ROOT / "target")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CARGO_TARGET_DIR", str(ROOT / target / "python-tests"))
        return monitor.compile_monitor(debug=True)


@pytest.fixture
def linked(library, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monitor = Monitor()
    monitor.linkage_monitor(library)
    return monitor


def test_it_agrees_with_the_interpreter(linked, write):
    trace = write("a.timed.csv", "shut,é,1\nrequest,r,2\nreply,r,7\nreply,r,7.5\naudit,8\nx,9\n")
    found = []
    for monitor in linked, Monitor(SPEC):
        monitor.register_event("shut", lambda file: ("close", file))
        found.append(list(monitor.run(trace).violations))
    assert found[0] == found[1]
    assert [v.bindings for v in found[0]] == [{"f": "é"}, {"r": "r"}, {"x": None}]


def test_it_rejects_events_and_pickles(linked):
    linked.step("open", "a", time=5)
    with pytest.raises(EventError, match="takes 1 value"):
        linked.step("open", time=5)
    with pytest.raises(EventError, match="backwards"):
        linked.step("open", "b", time=4)
    copy = pickle.loads(pickle.dumps(linked))
    assert copy.step("close", "a", time=5)
    assert not copy.step("close", "b", time=5)


def test_a_path_that_now_holds_another_monitor_is_refused(library):
    path, first = Path(shutil.copy(library, "a.so")), Monitor()
    first.linkage_monitor(path)
    other = path.read_bytes().replace(b"prop covered", b"prop changed")
    path.unlink()
    path.write_bytes(other)
    with pytest.raises(LinkError, match="another monitor"):
        Monitor().linkage_monitor(path)


@pytest.mark.parametrize("content", ["text", "dejavu-monitor-prefix=a\0"])
def test_other_files_are_refused(content, write):
    with pytest.raises(LinkError, match=r"a\.so"):
        Monitor().linkage_monitor(write("a.so", content))
