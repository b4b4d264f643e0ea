"""Prints the same whether `shapes` is compiled or is its source."""

import asyncio
import contextlib
import copy
import dataclasses
import inspect
import io
import pickle
import threading
import traceback
from array import array
from pathlib import Path

import shapes
from shapes import Kind, Point, Polygon

print(shapes.__doc__, shapes.UNIT, shapes.distance.__doc__, inspect.signature(shapes.distance))
square = Polygon([Point(0), Point(1), Point(1, 1)])
square.add(Point(0, 1))
square.corners.append(Point(0, 0.5))
print(square, square.perimeter, shapes.calls, square.kind is Kind.CLOSED, list(Kind))
print(dataclasses.asdict(Point(1, 2)), dataclasses.replace(Point(1, 2), y=3), {Point(1): 2}[Point(1)])
print(pickle.loads(pickle.dumps(square)) == square, copy.deepcopy(square).corners[0], vars(Point(4)))
match square.corners[1]:
    case Point(x, y):
        print(x, y)
try:
    Point(1).x = 2
except dataclasses.FrozenInstanceError as error:
    print(error)
try:
    Polygon().perimeter
except shapes.Degenerate as error:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    print(repr(error), error.corners, isinstance(error, ValueError), frame.name, frame.lineno)

rows = [[1, 2], [3]]
first = rows[0]
shapes.double_all(rows)
print(rows, first is rows[0])

shapes.UNIT = 2.0
with contextlib.redirect_stdout(io.StringIO()) as captured:
    text = shapes.shade(3, "a", "b", red=0.5)
print(text, repr(captured.getvalue()))
print(list(shapes.mapped(lambda n: n * n, range(4))), repr(shapes.suffix(Path("a/b.png"))), shapes.registry)
print(asyncio.run(shapes.later(1)))


class Leap(shapes.Tally):
    def step(self):
        return 10


tally = shapes.Tally()
workers = [threading.Thread(target=lambda: [tally.bump() for _ in range(1000)]) for _ in range(3)]
for worker in workers:
    worker.start()
    worker.join()
print(tally.count, Leap(1).bump(), isinstance(Leap(), shapes.Tally))

samples, marks = array("d", [1.5, 2.0]), array("B", [2, 100])
print(repr(shapes.accumulate(samples, marks)), samples, marks)
try:
    shapes.accumulate(samples, marks)
except OverflowError as error:
    print(error, samples, marks)
