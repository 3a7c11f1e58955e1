"""Reports each product that had fewer than 100 relevant purchases in a period.

Two monitors are layered. The lower one detects relevant purchases: those of a listed product by a
customer who is not staff. The upper one counts them, and exposes the count when a period ends.
"""

from collections import Counter
from collections.abc import Iterator

from pydejavu import Monitor

# A detector fires where its property is false.
RELEVANT_PURCHASE = """
prop relevantPurchase : Forall customer . Forall product .
  purchase(customer, product) -> ! ([list(product), delist(product)) & ! P staff(customer))
"""
LOW_ACTIVITY = """
prop lowActivity : Forall product . Forall count .
  total(product, count) & [list(product), delist(product)) -> count >= 100
"""

purchases = Monitor(RELEVANT_PURCHASE, directory=None)
activity = Monitor(LOW_ACTIVITY, directory=None)
counts: Counter[str] = Counter()


@activity.on("list")
def listed(product: str) -> tuple[str, str]:
    counts.setdefault(product, 0)
    return "list", product


@activity.on("relevant")
def relevant(product: str) -> None:
    counts[product] += 1


@activity.on("period_end")
def period_end() -> Iterator[tuple[str, str, int]]:
    for product, count in counts.items():
        counts[product] = 0
        yield "total", product, count


def feed(name: str, *values: str) -> None:
    for detected in purchases.step(name, *values).violations:
        activity.step("relevant", detected.bindings["product"])
    for low in activity.step(name, *values).violations:
        print("low activity: {product} had {count} purchases".format_map(low.bindings))


def shop() -> Iterator[tuple[str, ...]]:
    yield from [("list", "tea"), ("list", "coffee"), ("list", "cocoa"), ("staff", "ann")]
    yield from [("purchase", "bob", "coffee")] * 100
    yield from [("purchase", "bob", "tea")] * 60
    yield from [("purchase", "ann", "tea")] * 60
    yield from [("period_end",), ("delist", "cocoa")]
    yield from [("purchase", "eve", "tea")] * 130
    yield from [("purchase", "eve", "coffee")] * 99
    yield ("period_end",)


if __name__ == "__main__":
    for event in shop():
        feed(*event)
