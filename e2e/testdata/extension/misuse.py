"""Arguments that the boundary refuses."""

import shapes

for call in (
    lambda: shapes.distance(shapes.Point(0), (1, 2)),
    lambda: shapes.distance(shapes.Point(0), shapes.Point(0), scale="2"),
    lambda: shapes.double_all([[1], [2, 3.5]]),
    lambda: shapes.shade(256),
    lambda: shapes.shade(1, "a", 2),
    lambda: shapes.shade(1, red=None),
    lambda: next(shapes.mapped(3, [])),
    lambda: shapes.Point("1"),
    lambda: shapes.Tally(1.5),
    lambda: shapes.Polygon().add(None),
    lambda: shapes.distance(),
):
    try:
        call()
        print("accepted")
    except TypeError as error:
        print(error)
