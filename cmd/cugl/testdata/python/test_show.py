"""cugl.show, outside a notebook."""

import json
import os
import signal
import tempfile
import unittest

import numpy

import cugl
from helpers import SMALL, TOP, assert_projects, ball, eventually, noise, show, viewers


class Views(unittest.TestCase):
    def setUp(self):
        self.addCleanup(cugl.close)

    def test_updates_styles_and_captures(self):
        view = show(noise(0), **TOP)
        assert_projects(view.capture(), noise(0))
        for seed in range(1, 20):
            view.update(noise(seed), step=seed)
        assert_projects(view.capture(), noise(19))
        view.style(range=(0, 510))
        assert_projects(view.capture(), noise(19) / 2)
        for error, word, mistake in [
            (TypeError, "data", lambda: view.update("scan.nii")),
            (ValueError, "data", lambda: view.update(noise(1, (5, 5, 5, 5)))),
            (ValueError, "other", lambda: view.update({"other": None})),
            (ValueError, "mode", lambda: view.style(range=(0, 1), mode="xray")),
            (ValueError, "slice", lambda: view.style(background="red", slice="z=99")),
            (ValueError, "size", lambda: view.style(size=(9, 9))),
            (ValueError, "heat", lambda: view.style("heat", unlit=True)),
            (TypeError, "unlit", lambda: view.style(unlit=True)),
            (ValueError, "zoom", lambda: show(ball(), zoom=-1)),
            (FileNotFoundError, "absent", lambda: show("absent.nii")),
        ]:
            self.assertRaisesRegex(error, word, mistake)
            assert_projects(view.capture(), noise(19) / 2)
        self.assertNotIn("token", repr(view))

    def test_an_update_keeps_the_other_layers_and_the_look(self):
        view = show({"T": cugl.Volume(noise(0), units="K"), "other": noise(1)}, **TOP)
        view.update({"T": noise(2)})
        units = {layer["name"]: layer.get("units", "") for layer in view.state()["layers"]}
        self.assertEqual(units, {"T": "K", "other": ""})
        view.style("other", visible=False)
        assert_projects(view.capture(), noise(2))
        view.style("other", visible=True)
        view.update({"T": None})
        assert_projects(view.capture(), noise(1))
        self.assertRaisesRegex(ValueError, "frame", view.update, {"other": None})

    def test_a_volume_is_thinned_once_it_is_dense_and_whatever_its_size(self):
        def unit(**changes):
            view.update(changes)
            return view.state()["layers"][0]["unit"]

        view = show({"T": ball() * 0, "dust": noise(0, (9, 3)) / 20}, **SMALL)
        empty, dense = unit(), unit(T=ball())
        self.assertGreater(dense, 1.5 * empty)
        self.assertAlmostEqual(unit(T=cugl.Volume(ball(), spacing=3)), 3 * dense, 4)
        self.assertEqual(unit(T=cugl.Volume(ball(), style={"unit": 2})), 2)

    def test_a_view_replaces_that_of_its_name(self):
        first = show(ball(), **SMALL, colormap="hot", background="blue")
        before = viewers()
        second = show(noise(1), **TOP)
        first.update(ball())
        first.close()
        assert_projects(second.capture(), noise(1))
        self.assertEqual((first.closed, second.url, viewers()), (True, first.url, before))
        with show(noise(2), **TOP, name="beside") as third:
            assert_projects(third.capture(), noise(2))
            assert_projects(second.capture(), noise(1))
        self.assertEqual(viewers(), before)

    def test_a_file_and_its_state(self):
        with tempfile.TemporaryDirectory() as folder:
            numpy.save(folder + "/noise.npy", noise(3))
            with show(folder + "/noise.npy", **TOP, save_state=folder + "/state.json") as view:
                assert_projects(view.capture(), noise(3))
                view.style(0, unlit=True)
                self.assertRaisesRegex(ValueError, "arrays", view.update, ball())
            with open(folder + "/state.json") as state:
                self.assertTrue(json.load(state)["layers"][0]["unlit"])

    def test_controls_are_steered(self):
        view = show(ball(), **SMALL)
        heat = view.slider("Heat", 1, 0, 10)
        with tempfile.NamedTemporaryFile("w") as state:
            json.dump({"version": 1, "parameters": {"Heat": 7}}, state)
            state.flush()
            eventually(lambda: view.state().get("parameters") == {"Heat": 1})
            view.style(state=state.name)
        eventually(lambda: heat.value == 7)

    def test_a_viewer_s_death_stops_nothing(self):
        view = show(ball(), **SMALL)
        os.kill(*viewers(), signal.SIGKILL)
        view.style(mode="mip")
        view.wait()
        self.assertRaisesRegex(cugl.Error, "ended", view.capture)
        view.update(ball())
        self.assertTrue(view.closed)

    @unittest.skipUnless(os.environ.get("DISPLAY"), "there is no display")
    def test_a_window(self):
        for seed in 1, 2:
            view = cugl.show(noise(seed), **TOP)
            assert_projects(view.capture(), noise(seed))
        self.assertIsNone(view.url)
