"""For `pip install`, which gives everything but the nodes. colcon builds with CMakeLists.txt instead."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

package = ElementTree.parse(Path(__file__).with_name("package.xml"))

# The last SDK that knows the L515, where it has a wheel.
L515_SDK = "pyrealsense2==2.54.2.5684; python_version < '3.12' and platform_machine == 'x86_64'"

setup(
    name="steel_inventory",
    version=package.findtext("version"),
    description=package.findtext("description"),
    license=package.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=["steel_inventory*"], exclude=["steel_inventory.nodes"]),
    package_data={
        "steel_inventory": ["models/*/*", "devices/simulated/scenes/*.json", "devices/simulated/scenes/*/*"]
    },
    install_requires=[
        "filelock>=3.6",
        "numpy>=1.21",
        "onnxruntime>=1.16",
        "opencv-python-headless>=4.5.4",
        "pillow>=10.1",
        "pillow-heif>=0.16",
        "platformdirs>=3",
        "pydantic>=2.6",
        "pyserial>=3.5",
        "rosbags>=0.10.11",
        "ruamel.yaml>=0.18",
        "scipy>=1.8",
        "tqdm>=4.60",
    ],
    extras_require={
        "l515": [L515_SDK],
        "train": ["onnx>=1.16", "timm>=1.0", "torch>=2.6,<2.15", "torchvision"],
        "test": ["mypy~=2.5.0", "pytest>=8.4", "ruff~=0.17.8", "types-pyserial", "types-tqdm", L515_SDK],
    },
    entry_points={"console_scripts": ["steel-inventory = steel_inventory.cli.main:main"]},
)
