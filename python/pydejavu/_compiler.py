"""Builds a generated crate into a shared library, and loads such a library."""

import hashlib
import json
import os
import re
import subprocess
from pathlib import Path

from pydejavu import _native
from pydejavu.errors import BuildError, LinkError

_INSTEAD = "`Monitor(spec)` gives the same verdicts and needs no compiler"
_IDENTITY = re.compile(rb"dejavu-monitor-prefix=(\w+)\0")


def refuse_jvm_file(path: Path, error: type[Exception]) -> None:
    if path.suffix.lower() in (".jar", ".scala", ".class"):
        raise error(
            f"{path} is for the JVM, which this package does not use. Pass the QTL spec that it "
            "was made from to `Monitor(spec)`, or build a library with "
            "`synthesize_monitor(spec)` and `compile_monitor()`."
        )


def build(crate: Path, destination: Path, *, debug: bool) -> Path:
    """Returns a copy of the library, named after its content so that no later build replaces it."""
    if not (crate / "Cargo.toml").is_file():
        raise BuildError(f"{crate} is not a crate; `synthesize_monitor(spec)` writes one")
    command = [os.environ.get("CARGO", "cargo"), *_native.library_arguments()]
    command += ["--message-format=json-render-diagnostics", *([] if debug else ["--release"])]
    try:
        cargo = subprocess.run(command, cwd=crate, capture_output=True, check=False)
    except OSError as cause:
        raise BuildError(f"cannot run cargo: {cause}. Install Rust; {_INSTEAD}.") from cause
    messages = [json.loads(line) for line in cargo.stdout.splitlines() if line.startswith(b"{")]
    libraries = [
        Path(name)
        for message in messages
        if "cdylib" in message.get("target", {}).get("crate_types", [])
        for name in message.get("filenames", [])
        if name.endswith((".so", ".dylib", ".dll"))
    ]
    if cargo.returncode != 0 or not libraries:
        output = cargo.stderr.decode(errors="replace")
        raise BuildError(f"cargo could not build {crate}; {_INSTEAD}.\n{output}")
    built, content = libraries[-1], libraries[-1].read_bytes()
    copy = destination / f"{built.stem}-{hashlib.sha256(content).hexdigest()[:12]}{built.suffix}"
    if not copy.exists():
        partial = copy.with_suffix(f".{os.getpid()}.partial")
        partial.write_bytes(content)
        partial.replace(copy)
    return copy


def load(path: Path) -> _native.Spec:
    refuse_jvm_file(path, LinkError)
    content = path.read_bytes()
    identity = _IDENTITY.search(content)
    if identity is None:
        raise LinkError(f"{path} is not a compiled monitor; `compile_monitor()` builds one")
    spec = _native.Spec.link(path.resolve(), identity[1].decode())
    # The system hands back the library that it already has for a path, whatever the file now holds.
    if spec.source.encode() not in content:
        raise LinkError(f"this process has loaded another monitor from {path}; rename the new one")
    return spec
