"""What only Python's layers, pieces and controls do. The rest is in the suite of all publishers."""

import os
import unittest
from collections.abc import Callable
from typing import Any

import numpy

import cugl_live as live
from test_arrays import NAME, Case, newest

NAN = float("nan")


class Layers(Case):
    def test_components_and_channels_go_where_the_protocol_has_them(self) -> None:
        a = self.host
        self.check(live.Arrows(a[:2]), a[:2].transpose(1, 2, 0))
        self.check(live.Streamlines(a[:3, :, :2], axis=0), a[:3, :, :2].transpose(1, 2, 0))
        self.check(live.Arrows(a[:3, :, :2], axis=-1), a[:3, :, :2])
        self.check(live.Channels(a[:1]), a[:1])
        self.check(live.Channels(a, axis=1), a.transpose(1, 0, 2))
        self.check(live.Lines(a[:1, :, :3]), a[:1, :, :3])

    def test_a_kind_settles_a_shape_that_could_mean_two_things(self) -> None:
        thin, sites = self.host[:, :, :2], numpy.ones((5, 3), "i4")
        self.check(thin, thin, kind="volume")
        self.check(live.Volume(thin), thin)
        self.check(sites, sites)
        self.check({"sites": live.Points(sites), "dust": self.host[0, :, :3]}, sites)

    def test_replace_keeps_the_rest(self) -> None:
        old = live.Points(self.host[0, :, :3], values=self.host[0, :, 0], title="t")
        new = old.replace(self.host[1, :2, :3], values=None)
        self.check(new, self.host[1, :2, :3])
        self.check(old, self.host[0, :, :3])
        self.assertEqual(new.look, old.look)

    def test_blocks_of_one_process_are_pieces_of_their_own(self) -> None:
        for x in 0, 3:  # which alone would be colour images
            live.publish(NAME, self.host[:, :, :3], offset=(0, 0, x), whole=(6, 7, 6))
        folder = os.path.join(os.environ["CUGL_LIVE_DIR"], NAME + ".sock")
        self.assertEqual(sorted(os.listdir(folder)), ["b0", "b3"])
        live.close(NAME)
        self.assertFalse(os.path.exists(folder))

    def test_controls(self) -> None:
        rounds = live.slider(NAME, "rounds", 3, 1, 9, step=1)
        self.assertIs(live.slider(NAME, "rounds", 5, 1, 9, step=1), rounds)
        self.assertEqual(repr(rounds.value), "3")
        live.slider(NAME, "rounds", 5, 1, 7)
        self.assertEqual(repr(rounds.value), "5.0")
        self.assertFalse(live.switch(NAME, "paused"))
        self.assertRaisesRegex(TypeError, "pressed", bool, live.button(NAME, "reset"))
        self.assertRaisesRegex(ValueError, "that of a Slider", live.button, NAME, "rounds")

    def test_refusals_name_the_argument_and_keep_the_last_frame(self) -> None:
        a, xyz = self.host, self.host[0, :, :3]
        block = {"offset": (0, 0, 0), "whole": (9, 9, 9)}

        def publish(data: Any = a, **options: Any) -> None:
            live.publish(NAME, data, **options)

        wrong: list[tuple[type[Exception], str, Callable[[], object]]] = [
            (TypeError, "title", lambda: live.Volume(a, title=3)),
            (ValueError, "units", lambda: live.Volume(a, units="\0")),
            (ValueError, "style", lambda: live.Volume(a, style={"iso": NAN})),
            (TypeError, "style", lambda: live.Volume(a, style={"iso": object()})),
            (ValueError, "origin", lambda: live.Volume(a, origin=(0, NAN, 0))),
            (TypeError, "origin", lambda: live.Volume(a, origin="abc")),
            (ValueError, "affine", lambda: live.Volume(a, affine=numpy.eye(3))),
            (ValueError, "affine", lambda: live.Volume(a, affine=numpy.eye(4), origin=1)),
            (TypeError, "colormap", lambda: live.Volume(a, colormap="hot")),
            (TypeError, "spacing", lambda: live.Mesh(xyz, spacing=2)),
            (ValueError, "scale", lambda: live.Arrows(a, scale=-1)),
            (TypeError, "revision", lambda: live.Constant(a, "new")),
            (ValueError, "styles", lambda: publish(live.Volume(a, title="t" * 50_000))),
            (ValueError, "axis=0 or axis=-1", lambda: publish(live.Arrows(a[:2, :, :3]))),
            (ValueError, "axis=0 or axis=-1", lambda: publish(live.Channels(a[:, :, :3]))),
            (ValueError, "no axis 3", lambda: publish(live.Channels(a, axis=3))),
            (ValueError, "1 names", lambda: publish(live.Channels(a, names=["x"]))),
            (ValueError, r"arrows is .* not \(6, 7, 8\)", lambda: publish(live.Arrows(a))),
            (ValueError, "shape of image", lambda: publish(live.Image(a))),
            (TypeError, "radii.*style=.*radius", lambda: publish(live.Points(xyz, radii=2))),
            (ValueError, "need vertices", lambda: publish(live.Glyphs(xyz, faces=xyz.astype(int)))),
            (ValueError, "kind", lambda: publish(live.Mesh(xyz), kind="points")),
            (TypeError, "kind", lambda: publish(kind=[])),
            (TypeError, "step", lambda: publish(step=None)),
            (TypeError, "time", lambda: publish(time="noon")),
            (TypeError, "numbers", lambda: publish(numbers={"energy": a})),
            (ValueError, "numbers", lambda: publish(numbers={"": 1})),
            (TypeError, "whole", lambda: publish(offset=(0, 0, 0))),
            (TypeError, "pieces", lambda: publish(piece=0)),
            (ValueError, "piece must", lambda: publish(piece=2, pieces=2)),
            (ValueError, "offset", lambda: publish(offset=(0, -1, 0), whole=(9, 9, 9))),
            (TypeError, "offset", lambda: publish(offset=(0, 0.5, 0), whole=(9, 9, 9))),
            (ValueError, "ghost", lambda: publish(ghost=3, **block)),
            (ValueError, "same cells", lambda: publish({"a": a, "b": a[1:]}, **block)),
            (ValueError, "piece=", lambda: publish(xyz, **block)),
            (ValueError, "value", lambda: live.slider(NAME, "a", 2, 0, 1)),
            (ValueError, "low and high", lambda: live.slider(NAME, "a", 0, 0, NAN)),
            (ValueError, "step", lambda: live.slider(NAME, "a", 0, 0, 1, step=-1)),
            (TypeError, "on must", lambda: live.switch(NAME, "a", "yes")),
            (ValueError, "label", lambda: live.button(NAME, "é" * 32)),
        ]
        publish()
        for error, words, call in wrong:
            with self.subTest(words):
                self.assertRaisesRegex(error, words, call)
        numpy.testing.assert_array_equal(newest()[0], a)


if __name__ == "__main__":
    unittest.main()
