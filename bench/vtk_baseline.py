"""Times VTK's fixed-point ray caster on a cube of bytes read from standard input.

Usage: vtk_baseline.py SIDE WIDTH HEIGHT VIEWS

Prints JSON: the median frame in milliseconds, the share of the last picture
that is lit, and the camera's distance and field of view.
"""

import json
import statistics
import sys
import time

import vtk


def make_volume(side: int, voxels: bytes) -> vtk.vtkVolume:
    """Gray, unshaded, at half-voxel steps, with opacity 0 at 40 and 0.45 at 255."""
    source = vtk.vtkImageImport()
    source.CopyImportVoidPointer(voxels, len(voxels))
    source.SetDataScalarTypeToUnsignedChar()
    source.SetWholeExtent(0, side - 1, 0, side - 1, 0, side - 1)
    source.SetDataExtentToWholeExtent()

    mapper = vtk.vtkFixedPointVolumeRayCastMapper()
    mapper.SetInputConnection(source.GetOutputPort())
    mapper.AutoAdjustSampleDistancesOff()
    mapper.SetSampleDistance(0.5)

    opacity = vtk.vtkPiecewiseFunction()
    opacity.AddPoint(40, 0)
    opacity.AddPoint(255, 0.45)
    colours = vtk.vtkColorTransferFunction()
    colours.AddRGBPoint(0, 0, 0, 0)
    colours.AddRGBPoint(255, 1, 1, 1)

    volume = vtk.vtkVolume()
    volume.SetMapper(mapper)
    volume.GetProperty().SetScalarOpacity(opacity)
    volume.GetProperty().SetColor(colours)
    volume.GetProperty().SetInterpolationTypeToLinear()
    return volume


def lit_share(window: vtk.vtkRenderWindow, width: int, height: int) -> float:
    pixels = vtk.vtkUnsignedCharArray()
    window.GetPixelData(0, 0, width - 1, height - 1, 1, pixels, 0)
    return sum(red > 16 for red in bytes(pixels)[::3]) / (width * height)


def main() -> None:
    side, width, height, views = map(int, sys.argv[1:])
    renderer = vtk.vtkRenderer()
    renderer.AddVolume(make_volume(side, sys.stdin.buffer.read()))
    window = vtk.vtkRenderWindow()
    window.SetMultiSamples(0)
    window.SetSize(width, height)
    window.AddRenderer(renderer)
    renderer.ResetCamera()
    camera = renderer.GetActiveCamera()
    window.Render()

    times: list[float] = []
    for _ in range(views):
        camera.Azimuth(360 / views)
        renderer.ResetCameraClippingRange()
        start = time.perf_counter()
        window.Render()
        window.WaitForCompletion()
        times.append(1000 * (time.perf_counter() - start))

    result = {
        "milliseconds": statistics.median(times),
        "lit": lit_share(window, width, height),
        "distance": camera.GetDistance(),
        "degrees": camera.GetViewAngle(),
    }
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main()
