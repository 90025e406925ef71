# Sourced by demo, test and run. Each `use_…` function sets up one thing on first use and activates it.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
PYTHON=${PYTHON:-python3}
# Many container images set this. Each of the tests' hundreds of processes would compile its modules again.
unset PYTHONDONTWRITEBYTECODE
VENV=$ROOT/.venv
VENV_OPTIONS=()
PIP_LIMITS=()
SOURCED_ROS=
if [[ -n ${ROS_DISTRO:-} && ${AMENT_PREFIX_PATH:-} != *"$VENV"* ]] && "$PYTHON" -c 'import rclpy' 2>/dev/null; then
    SOURCED_ROS=$ROS_DISTRO
    VENV=$ROOT/.venv-$ROS_DISTRO
    VENV_OPTIONS=(--system-site-packages)
    PIP_LIMITS=(--constraint "$ROOT/scripts/ros-constraints.txt")
fi

missing() {
    echo "error: $1 is missing. Install it with: $2" >&2
    exit 1
}

# once NAME FILES COMMAND…: run COMMAND unless it has succeeded since FILES (under the checkout) last changed.
once() {
    local name=$1 files=$2 stamp=$VENV/.$1.done log=$VENV/$1.log digest
    shift 2
    digest=$(cd "$ROOT" && find $files -type f -not -name '*.pyc' -print0 | sort -z | xargs -0 cksum | cksum)
    [[ -f $stamp && $(<"$stamp") == "$ROOT $digest" ]] && return
    echo "Setting up $name (log: $log)" >&2
    "$@" >"$log" 2>&1 || { tail -n 30 "$log" >&2; echo "error: setting up $name failed; see $log" >&2; exit 1; }
    echo "$ROOT $digest" >"$stamp"
}

pip_install() {
    "$VENV/bin/python" -m pip install --prefer-binary "${PIP_LIMITS[@]}" "$@"
}

use_core() {
    if [[ ! -x $VENV/bin/pip ]]; then
        command -v "$PYTHON" >/dev/null || missing Python "sudo apt install python3 python3-venv python3-dev"
        "$PYTHON" -c 'import sys; sys.exit(not (3, 10) <= sys.version_info[:2] <= (3, 12))' ||
            missing "Python 3.10, 3.11 or 3.12" "sudo apt install python3.11, then set PYTHON=python3.11"
        "$PYTHON" -c 'import ensurepip' 2>/dev/null || missing "Python's venv" "sudo apt install python3-venv"
        "$PYTHON" -m venv "${VENV_OPTIONS[@]}" "$VENV"
    fi
    export VIRTUAL_ENV=$VENV PATH=$VENV/bin:$PATH
    once pip scripts/environment.sh pip_install --upgrade pip  # an old one may search for ever for versions that fit
    once core setup.py pip_install --editable "$ROOT"
}

use_extra() {
    once "$1" setup.py pip_install --no-compile --editable "$ROOT[$1]"
}

use_blender() {
    [[ -n ${STEEL_INVENTORY_BLENDER:-} ]] && return
    local python=$VENV/blender/bin/python
    once blender scripts/environment.sh install_bpy
    "$python" -c 'import bpy' 2>/dev/null || missing "a library that Blender needs" \
        "sudo apt install libgl1 libegl1 libxi6 libxrender1 libxkbcommon0 libsm6 libxfixes3 libxxf86vm1"
    export STEEL_INVENTORY_BLENDER=$python
}

# Blender's wheel needs Python 3.11 and NumPy 1, so it gets an environment of its own.
install_bpy() {
    command -v python3.11 || { echo "Blender's wheel needs python3.11; or set STEEL_INVENTORY_BLENDER"; return 1; }
    python3.11 -m venv "$VENV/blender" && "$VENV/blender/bin/pip" install 'bpy==4.5.*'
}

use_ros() {
    command -v c++ >/dev/null || missing "a C++ compiler" "sudo apt install build-essential"
    command -v make >/dev/null || missing make "sudo apt install build-essential"
    [[ -f $(python -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h ]] ||
        missing "Python.h" "sudo apt install python3-dev"
    if [[ -n $SOURCED_ROS ]]; then
        command -v colcon >/dev/null || missing colcon "sudo apt install python3-colcon-common-extensions"
        command -v cmake >/dev/null || missing CMake "sudo apt install cmake"
    else
        once ros-wheels scripts/ros-wheels.txt install_ros_wheels
        export AMENT_PREFIX_PATH=$VENV CMAKE_PREFIX_PATH=$VENV
    fi
    once interfaces "interfaces launch config rviz scripts/node.in CMakeLists.txt package.xml" build_package
    set +u
    source "$VENV/colcon/install/local_setup.bash"
    set -u
    # The checkout comes first, so that edits need no rebuild.
    export PYTHONPATH=$ROOT:$PYTHONPATH
    export ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST FASTRTPS_DEFAULT_PROFILES_FILE=$ROOT/config/fastdds_localhost.xml
    export CYCLONEDDS_URI=file://$ROOT/config/cyclonedds.xml
    unset ROS_STATIC_PEERS ROS_DISCOVERY_SERVER
    if [[ $SOURCED_ROS == humble ]]; then export ROS_LOCALHOST_ONLY=1; fi
}

install_ros_wheels() {
    pip_install --requirement "$ROOT/scripts/ros-wheels.txt" || return
    # The wheels' CMake files name the include folders of the machine that built them.
    local numpy python built='/opt/python/cp3[0-9]*-cp3[0-9]*'
    numpy=$(python -c 'import numpy; print(numpy.get_include())')
    python=$(python -c 'import sysconfig; print(sysconfig.get_path("include"))')
    sed -i -e "s|$built/[^;\"]*numpy[^;\"]*|$numpy|g" -e "s|$built/include/[^;\"]*|$python|g" "$VENV"/share/*/cmake/*.cmake
}

# From a copy, because CMake refuses include folders (NumPy's, in the environment) inside its source tree.
build_package() (
    mkdir -p "$VENV/colcon" && cd "$VENV/colcon" && rm -rf src && mkdir -p src/steel_inventory &&
        cp -rp "$ROOT"/{package.xml,CMakeLists.txt,interfaces,launch,config,rviz,scripts,steel_inventory} src/steel_inventory &&
        colcon build --base-paths src --cmake-args -DBUILD_TESTING=OFF "-DSTEEL_INVENTORY_PYTHON=$VENV/bin/python"
)
