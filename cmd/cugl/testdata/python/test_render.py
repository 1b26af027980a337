"""cugl.render."""

import concurrent.futures
import os
import pathlib
import signal
import subprocess
import sys
import tempfile
import threading
import unittest

import numpy

import cugl
from helpers import SMALL, TOP, assert_projects, ball, eventually, noise, status, viewers


class Pictures(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(folder.name)

    def test_one_viewer_draws_each_array(self):
        for seed in range(3):
            picture = cugl.render(noise(seed), **TOP)
            assert_projects(picture, noise(seed))
        pixels = numpy.asarray(picture)
        self.assertEqual((pixels.shape, pixels.dtype, pixels[..., 3].min()), ((8, 8, 4), "u1", 255))
        self.assertEqual(len(viewers()), 1)
        cugl.render(noise(9), size=(64, 64))
        assert_projects(picture, noise(2))

    def test_nothing_leaks_into_the_next(self):
        calls = [
            (ball(), {}),
            (ball(0.4) * 100, {"light": "shadows"}),
            (ball(), {"light": "shadows", "colormap": "hot", "azimuth": 100, "zoom": 2}),
            (ball(0.5), {"samples": 2}),
            (ball(), {"samples": 2, "background": "transparent", "supersample": 2}),
            ({"a": ball(), "b": noise(1)}, {"panes": "x,3d", "overlay": "colorbar,box"}),
            (ball(), {"slice": {"z": 3}, "set": {"data.range": (0, 2)}, "title": "T"}),
            (noise(2, (30, 3)), {}),
            (noise(3, (9, 11)), {"ortho": False}),
        ]
        fresh = []
        for data, flags in calls:
            cugl.close()
            fresh.append(numpy.asarray(cugl.render(data, **SMALL, **flags)))
            self.assertGreater(fresh[-1].std(axis=(0, 1)).max(), 2, flags)
        for i in [*range(len(calls)), *reversed(range(len(calls)))]:
            data, flags = calls[i]
            again = cugl.render(data, **SMALL, **flags)
            numpy.testing.assert_array_equal(again, fresh[i], str(flags))

    def test_files_and_outputs_are_the_command_s(self):
        numpy.save("ball.npy", ball())
        subprocess.run("cugl render ball.npy -o command.png --size 48x32 --colormap hot "
                       "--clip y=50% --crop 2:,:,:12".split(),
                       check=True, stderr=subprocess.DEVNULL)
        flags = {**SMALL, "colormap": "hot", "clip": ["y=50%"],
                 "crop": numpy.s_[2:, :, :numpy.int64(12)]}
        of_array = cugl.render(ball(), **flags, o="array.png")
        of_file = cugl.render(pathlib.Path("ball.npy"), **flags)
        numpy.testing.assert_array_equal(of_array, of_file)
        self.assertEqual(*(pathlib.Path(n).read_bytes() for n in ("array.png", "command.png")))
        cugl.render(ball(), **SMALL, turntable=True, frames=2, output="turn%d.png")
        self.assertTrue(os.path.exists("turn1.png"))

    def test_files_mix_with_arrays(self):
        numpy.save("other.npy", noise(1))
        data = {"mine": noise(2), "theirs": "other.npy"}
        assert_projects(cugl.render(data, **TOP, set={"mine.visible": False}), noise(1))
        assert_projects(cugl.render(data, **TOP, set={"theirs.visible": False}), noise(2))

    def test_layers_are_placed(self):
        square = numpy.array([[0, 0, 0], [4, 0, 0], [4, 4, 0], [0, 4, 0]], "f4")
        picture = cugl.render({
            "left": cugl.Volume(numpy.full((1, 4, 4), 200, "u1"), origin=(0, 0.5, -3.5)),
            "right": cugl.Mesh(square, numpy.array([[0, 1, 2], [0, 2, 3]]), style={"color": "red"}),
        }, **{**TOP, "size": (16, 8)})
        left, right = numpy.asarray(picture)[4, [3, 12], :3].astype(int)
        numpy.testing.assert_allclose(left, 200, atol=1)
        self.assertGreater(right[0], right[1] + 100)

    def test_what_lies_inside_a_dense_volume_shows(self):
        def redness(data, **flags):
            pixel = numpy.asarray(cugl.render(data, **SMALL, view="+z", **flags))[16, 24]
            return int(pixel[0]) - int(pixel[1])

        dense = cugl.Volume(ball(2), style={"colormap": "gray"})
        core = cugl.Points(numpy.full((1, 3), 7.5), style={"color": "red", "radius": 2})
        numpy.save("dense.npy", ball(2))
        self.assertGreater(redness({"a": dense, "b": core}), 30)
        self.assertGreater(redness({"a": "dense.npy", "b": core}, set={"a.colors": "gray"}), 30)
        self.assertLess(redness({"a": dense, "b": core}, set={"a.unit": 0.1}), 5)

    def test_a_lone_point_shows(self):
        for at in 0, 1e-9, 1e6:
            picture = numpy.asarray(cugl.render(numpy.full((1, 3), at, "f8"), **SMALL))
            self.assertGreater(picture[16, 24, 2], 100)

    def test_arrows_show_over_an_image_of_their_speed(self):
        field = numpy.stack([numpy.indices((16, 16))[1] + 1.0, numpy.zeros((16, 16))])
        pixels = numpy.asarray(cugl.render({"speed": field[0], "flow": cugl.Arrows(field)},
                                           size=(96, 96)))
        self.assertGreater((pixels[..., 0] == 255).mean(), 0.05)  # viridis is never that red

    def test_saving(self):
        picture = cugl.render(noise(4), **TOP)
        picture.save(os.environ.get("SAVED_PICTURE", "saved.png"))  # which Go's decoder reads
        numpy.asarray(picture).tofile(os.environ.get("SAVED_PICTURE", "saved.png") + ".rgba")
        self.assertRaisesRegex(ValueError, r"\.png", picture.save, "figure.jpg")
        self.assertRaisesRegex(FileNotFoundError, "absent/x.png", picture.save, "absent/x.png")

    def test_mistakes_are_named_and_cost_no_viewer(self):
        pathlib.Path("damaged.nrrd").write_text("NRRD0004\n")
        cugl.render(ball(), **SMALL)
        before = viewers()
        for error, word, data, flags in [
            (TypeError, "data", None, {}),
            (TypeError, "data", [[1, 2], [3, 4]], {}),
            (ValueError, "data", {}, {}),
            (ValueError, "data", numpy.zeros(5), {}),
            (ValueError, "odd", {"fine": ball(), "odd": numpy.zeros((2, 5, 5, 5))}, {}),
            (ValueError, "whole triangles", cugl.Mesh(noise(1, (4, 3))), {}),
            (ValueError, "whole numbers", cugl.Labels(ball()), {}),
            (ValueError, "Points or Image", noise(1, (50, 2)), {}),
            (TypeError, "colourmap.*colormap", ball(), {"colourmap": "hot"}),
            (TypeError, "zoom", ball(), {"zoom": object()}),
            (ValueError, "mode.*mip", ball(), {"mode": "xray"}),
            (ValueError, "size", ball(), {"size": (0, 5)}),
            (ValueError, "range", ball(), {"range": (0, float("nan"))}),
            (ValueError, "slice", ball(), {"slice": "z=99"}),
            (ValueError, "heat", ball(), {"set": {"heat.unlit": True}}),
            (FileNotFoundError, "absent.nii", "absent.nii", {}),
            (cugl.Error, "damaged.nrrd", "damaged.nrrd", {}),
        ]:
            with self.subTest(word):
                self.assertRaisesRegex(error, word, cugl.render, data, **flags)
                assert_projects(cugl.render(noise(len(word)), **TOP), noise(len(word)))
        self.assertEqual(viewers(), before)


class Lifetime(unittest.TestCase):
    def test_a_dead_viewer_is_replaced(self):
        cugl.render(ball(), **SMALL)
        os.kill(*viewers(), signal.SIGKILL)
        assert_projects(cugl.render(noise(1), **TOP), noise(1))
        cugl.close()
        self.assertEqual(viewers(), [])

    def test_ctrl_c_stops_a_long_picture(self):
        cugl.render(ball(), **SMALL)
        interruption = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
        self.addCleanup(interruption.cancel)
        interruption.start()
        self.assertRaises(KeyboardInterrupt, cugl.render, ball(), size=(2000, 2000), samples=65536)
        self.assertEqual(viewers(), [])
        assert_projects(cugl.render(noise(1), **TOP), noise(1))

    def test_threads_get_their_own_pictures(self):
        with concurrent.futures.ThreadPoolExecutor(4) as pool:
            pictures = list(pool.map(lambda seed: cugl.render(noise(seed), **TOP), range(12)))
        for seed, picture in enumerate(pictures):
            assert_projects(picture, noise(seed))

    def test_a_fork_has_its_own_viewer(self):
        cugl.render(ball(), **SMALL)
        before = viewers()
        if (child := os.fork()) == 0:
            try:
                assert_projects(cugl.render(noise(1), **TOP), noise(1))
                cugl.close()
            except BaseException:
                os._exit(1)
            os._exit(0)
        assert_projects(cugl.render(noise(2), **TOP), noise(2))
        self.assertEqual((os.waitpid(child, 0)[1], viewers()), (0, before))

    def test_viewers_end_with_a_killed_interpreter(self):
        program = ("import cugl, helpers; cugl.render(helpers.ball(), size=(8, 8));"
                   "cugl.show(helpers.ball(), serve=True, size=(8, 8)).wait()")
        with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE,
                              cwd=os.path.dirname(__file__)) as child:
            self.assertIn(b"http://127.0.0.1:", child.stdout.readline())
            orphans = viewers(child.pid)
            child.kill()
        self.assertEqual(len(orphans), 2)
        eventually(lambda: all(status(pid)[0] == "Z" for pid in orphans))

    def test_a_missing_command_is_explained(self):
        cugl.close()
        self.addCleanup(os.environ.update, PATH=os.environ["PATH"])
        os.environ["PATH"] = ""
        self.assertRaisesRegex(cugl.Error, "PATH", cugl.render, ball())
