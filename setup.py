"""For `pip install`, which gives everything but the nodes. colcon builds with CMakeLists.txt instead."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

package = ElementTree.parse(Path(__file__).with_name("package.xml"))

# The last SDK that knows the L515, where it has a wheel.
L515_SDK = "pyrealsense2==2.54.2.5684; python_version < '3.12' and platform_machine == 'x86_64'"
SIMULATION = ["mujoco>=3.1", "numba>=0.57"]  # to drop and to draw the simulated loads

setup(
    name="steel_inventory",
    version=package.findtext("version"),
    description=package.findtext("description"),
    license=package.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=["steel_inventory*"], exclude=["steel_inventory.nodes"]),
    package_data={
        "steel_inventory": [
            "models/*/*",
            "web/static/*",
            "web/templates/*",
            "simulation/scenes/*.json",
            "simulation/scenes/*/*",
        ]
    },
    install_requires=[
        "alembic>=1.13",
        "biip>=4.0",
        "chardet>=7.7",
        "cyclopts>=4.10,<5",
        "filelock>=3.6",
        "flask>=3.1",
        "flask-limiter>=3.5",
        "flask-login>=0.6.3",
        "flask-openapi3>=4.2",
        "flask-wtf>=1.2",
        "isal>=1.6",
        "lz4",
        "mcap>=1.2",
        "numpy>=1.21",
        "onnxruntime>=1.16",
        "opencv-python-headless>=4.5.4",
        "OpenEXR>=3.3",
        "openpyxl>=3.1",
        "pillow>=11.3",
        "pillow-heif>=0.16",
        "platformdirs>=3",
        "prometheus-client>=0.9",
        "psycopg[binary]>=3.1",
        "pydantic>=2.6",
        "pyserial>=3.5",
        "rosbags>=0.10.11",
        "rosbags-image>=0.10",
        "ruamel.yaml>=0.18",
        "scipy>=1.8",
        "sqlalchemy>=2.0.20",
        "tqdm>=4.60",
        "tzdata",
        "waitress>=3.0.1",
        "zstandard>=0.22",
        "zxing-cpp>=3.1",
    ],
    extras_require={
        "l515": [L515_SDK],
        "simulation": SIMULATION,
        "train": [*SIMULATION, "onnx>=1.16", "timm>=1.0", "torch>=2.6,<2.15", "torchvision"],
        "test": [
            *SIMULATION,
            "charset-normalizer",  # for release 0.1, which writes the ledger that a test migrates
            "hypothesis",
            "mypy~=2.5.0",
            "openapi-spec-validator",
            "playwright",
            "psutil",
            "pytest>=8.4",
            "pytest-xdist",
            "ruff~=0.17.8",
            "types-openpyxl",
            "types-pyserial",
            "types-tqdm",
            "types-waitress",
            L515_SDK,
        ],
    },
    entry_points={"console_scripts": ["steel-inventory = steel_inventory.cli.main:run"]},
)
