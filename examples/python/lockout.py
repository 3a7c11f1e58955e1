"""Three failed logins in a row lock an account for five minutes.

Python counts, which the logic cannot; the spec says what a lock-out means over time.
"""

from collections import Counter
from pathlib import Path

from pydejavu import Monitor

SPEC = """
prop staysLocked : Forall user . login(user) -> ! (!unlock(user) S[<=300] lockout(user))
"""
ATTEMPTS = 3


def lockout_monitor() -> Monitor:
    monitor = Monitor(SPEC, directory=None)
    failures: Counter[str] = Counter()

    @monitor.on("attempt")
    def attempt(user: str, succeeded: bool) -> tuple[str, str] | None:
        if succeeded:
            del failures[user]
            return "login", user
        failures[user] += 1
        if failures[user] < ATTEMPTS:
            return None
        del failures[user]
        return "lockout", user

    return monitor


if __name__ == "__main__":
    for violation in lockout_monitor().run(Path(__file__).with_name("logins.timed.csv")).violations:
        user = violation.bindings["user"]
        print(f"line {violation.line}: {user} logged in at {violation.time}, while locked out")
