#!/usr/bin/env python3
"""OpenCV's filters on a `UMat`, whose sides are no multiple of any group."""

import os
import zlib
from typing import Any

os.environ.setdefault("OPENCV_OPENCL_DEVICE", ":ALL:0")

import cv2
import numpy as np

assert cv2.ocl.useOpenCL(), "OpenCV found no OpenCL device"
colour = cv2.UMat(np.random.default_rng(1).integers(0, 256, (67, 93, 3), np.uint8))
grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
square, diagonal = cv2.UMat(np.ones((3, 3), np.uint8)), cv2.UMat(np.diag(np.full(3, 0.25, np.float32)))
rotation = cv2.UMat(cv2.getRotationMatrix2D((40, 30), 20, 1))
results: dict[str, Any] = {
    "grey": grey,
    "gaussian": cv2.GaussianBlur(grey, (7, 7), 1.5),
    "box": cv2.blur(colour, (5, 5)),
    "median": cv2.medianBlur(grey, 3),
    "bilateral": cv2.bilateralFilter(grey, 5, 30, 3),
    "sobel": cv2.Sobel(grey, cv2.CV_16S, 1, 0),
    "filter": cv2.filter2D(grey, -1, diagonal),
    "erode": cv2.erode(grey, square),
    "canny": cv2.Canny(grey, 50, 150),
    "resize": cv2.resize(colour, (50, 41)),
    "warp": cv2.warpAffine(grey, rotation, (93, 67)),
    "pyramid": cv2.pyrDown(grey),
    "equalize": cv2.equalizeHist(grey),
    "threshold": cv2.threshold(grey, 128, 255, cv2.THRESH_BINARY)[1],
    "integral": cv2.integral(grey),
    "transpose": cv2.transpose(grey),
}
for name, result in results.items():
    print(name, f"{zlib.crc32(result.get().tobytes()):08x}")
print("extremes", cv2.minMaxLoc(grey), "sum", cv2.sumElems(grey))
