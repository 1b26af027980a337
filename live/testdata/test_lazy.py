"""Arrays that are handed out before they are computed."""

import os
import unittest
from types import SimpleNamespace
from typing import Any

import numpy

from cugl_live import publish
from test_arrays import NAME, Case, is_on_card, newest

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=2"


class JaxOnTheCPU(Case):
    platforms, side, rounds = "cpu", 256, 40

    def setUp(self) -> None:
        os.environ["JAX_PLATFORMS"] = self.platforms
        import jax
        self.jax: Any = jax

    def test_a_slow_step_whose_result_is_donated(self) -> None:
        jax, shape = self.jax, (self.side, self.side)
        one = jax.numpy.eye(self.side)
        step = jax.jit(lambda x, one: jax.lax.fori_loop(
            0, self.rounds, lambda _, x: jax.numpy.dot(x, one, precision="highest") + 1, x),
            donate_argnums=0)
        x, unready = step(jax.numpy.zeros(shape), one), 0
        for steps, options in enumerate([{}, {"stream": 0}] * 2, 1):
            x = step(x, one)
            unready += not x.is_ready()
            publish(NAME, x, **options)
            given, x = x, step(x, one)
            if self.platforms != "cpu":  # where JAX may copy an array that NumPy has seen
                self.assertTrue(given.is_deleted())
            numpy.testing.assert_array_equal(newest()[0], 2 * steps * self.rounds)
        self.assertTrue(unready, "the step was too quick to prove anything")

    def test_types(self) -> None:
        small = self.host % 16
        for dtype in "?", "u1", "i2", "f2", "f4":
            self.check(self.jax.numpy.asarray(small).astype(dtype).T, small.astype(dtype).T)
        self.check(self.jax.numpy.asarray(small, "bfloat16"), small.view("u4") >> 16)
        self.assertEqual(newest()[1], 12)
        self.refused(TypeError, "complex64", NAME, self.jax.numpy.asarray(small, "complex64"))

    def test_a_sharded_array(self) -> None:
        sharding = self.jax.sharding
        halves = sharding.NamedSharding(sharding.Mesh(self.jax.devices("cpu"), "z"),
                                        sharding.PartitionSpec("z"))
        array = self.jax.device_put(self.host, halves) + 1
        self.assertEqual(len(array.devices()), 2)
        self.check(array, self.host + 1)

    def test_inside_jit(self) -> None:
        with self.assertRaisesRegex(TypeError, "outside jit"):
            self.jax.jit(lambda x: publish(NAME, x))(self.host)
        self.jax.jit(lambda x: self.jax.debug.callback(lambda x: publish(NAME, x), -x))(self.host)
        self.jax.effects_barrier()
        numpy.testing.assert_array_equal(newest()[0], -self.host)


class JaxOnACard(JaxOnTheCPU):
    platforms, side, rounds = "cuda,cpu", 2048, 400

    def test_it_stays_on_the_card(self) -> None:
        for dtype in "f4", "bfloat16":
            publish(NAME, self.jax.numpy.ones((5, 5), dtype))
            self.assertTrue(is_on_card())


class Streams(Case):
    def slowly_filled(self, stream: Any) -> Any:
        import torch
        tensor = torch.zeros(6, 7, device="cuda").fill_(1)
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            torch.cuda._sleep(400_000_000)
            return tensor.fill_(5)

    def test_a_library_that_names_no_stream(self) -> None:
        import torch
        tensor = self.slowly_filled(torch.cuda.Stream())
        interface = dict(tensor.__cuda_array_interface__, version=2, stream=None)
        self.check(SimpleNamespace(__cuda_array_interface__=interface), numpy.full((6, 7), 5))

    def test_pinned_memory_that_is_being_filled(self) -> None:
        import torch
        side, pinned = torch.cuda.Stream(), torch.zeros(6, 7).pin_memory()
        with torch.cuda.stream(side):
            pinned.copy_(self.slowly_filled(side), non_blocking=True)
            self.check(pinned, numpy.full((6, 7), 5))
            pinned.zero_().copy_(self.slowly_filled(side), non_blocking=True)
        self.check(pinned.numpy(), numpy.full((6, 7), 5), stream=side)


if __name__ == "__main__":
    unittest.main()
